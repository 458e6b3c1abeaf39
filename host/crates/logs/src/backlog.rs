//! Scans a large part of a file on every core, to find the blocks that need no sequential reading.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use memchr::{memchr, memchr_iter};
use rayon::prelude::*;

use crate::lines::{BLOCK_BYTES, find_line_end};
use crate::records::Classifier;

/// A smaller backlog is not worth waking other threads.
pub const MIN_BACKLOG_BYTES: u64 = 4 << 20;
/// The most that one call should scan, so that the blocks to read are still in the page cache.
pub const MAX_BACKLOG_BYTES: u64 = 32 << 20;
/// How far past its end a block is read, to complete its last line.
const LINE_COMPLETION_BYTES: usize = 4 << 10;

/// The whole lines that start in one block of the file.
#[derive(Debug, Clone)]
pub struct CleanBlock {
    pub range: Range<u64>,
    /// It is 0 unless the caller asked for it.
    pub line_count: usize,
}

/// Returns the blocks of `range` that have no candidate line and no marker, in ascending order.
/// A block that precedes any other kind is left out, because a record may start in it.
pub fn find_clean_blocks(
    file: &File,
    range: Range<u64>,
    classifier: &Classifier,
    should_count_lines: bool,
) -> io::Result<Vec<CleanBlock>> {
    let scan_block = |buffer: &mut Vec<u8>, start: u64| {
        let length = (range.end - start).min(buffer.len() as u64) as usize;
        let bytes = &mut buffer[..length];
        file.read_exact_at(bytes, start)?;
        let Some(last_newline) = bytes.get(BLOCK_BYTES..).and_then(|rest| memchr(b'\n', rest)) else {
            return Ok(None);
        };
        let line_range = find_line_end(bytes, 0)..BLOCK_BYTES + last_newline + 1;
        let lines = &bytes[line_range.clone()];
        let candidates = classifier.find_candidates(lines);
        let is_clean = candidates.line_starts.is_empty() && !candidates.has_marker;
        Ok(is_clean.then(|| CleanBlock {
            range: start + line_range.start as u64..start + line_range.end as u64,
            line_count: if should_count_lines { memchr_iter(b'\n', lines).count() } else { 0 },
        }))
    };
    let block_starts: Vec<u64> = range.clone().step_by(BLOCK_BYTES).collect();
    let create_buffer = || vec![0; BLOCK_BYTES + LINE_COMPLETION_BYTES];
    let blocks = block_starts.into_par_iter().with_min_len(8).map_init(create_buffer, scan_block);
    let blocks: Vec<Option<CleanBlock>> = blocks.collect::<io::Result<_>>()?;
    Ok(blocks.array_windows().filter_map(|[block, next]| block.clone().filter(|_| next.is_some())).collect())
}

/// Receives a file's bytes in order, except for the clean blocks that it agrees to skip.
pub trait BacklogConsumer {
    fn push_bytes(&mut self, bytes: &[u8]);

    /// Returns false if `block` must be read after all, because it may continue an open record.
    fn try_skip_block(&mut self, block: &CleanBlock) -> bool;
}

/// Passes `range` of `file` to `consumer`, given the result of [`find_clean_blocks`] for it.
pub fn read_backlog(
    file: &File,
    range: Range<u64>,
    clean_blocks: &[CleanBlock],
    consumer: &mut impl BacklogConsumer,
) -> io::Result<()> {
    let mut buffer = vec![0; BLOCK_BYTES];
    let mut offset = range.start;
    for block in clean_blocks.iter().map(Some).chain([None]) {
        let end = block.map_or(range.end, |block| block.range.start);
        while offset < end {
            let bytes = &mut buffer[..(end - offset).min(BLOCK_BYTES as u64) as usize];
            file.read_exact_at(bytes, offset)?;
            consumer.push_bytes(bytes);
            offset += bytes.len() as u64;
        }
        if let Some(block) = block.filter(|block| consumer.try_skip_block(block)) {
            offset = block.range.end;
        }
    }
    Ok(())
}
