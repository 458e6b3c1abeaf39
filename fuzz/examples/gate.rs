//! However a log is cut into chunks, it has the same records with the same classes.
#![no_main]

use std::sync::LazyLock;

use tapgate_events::RecordClass;
use tapgate_logs::lines::{LineSplitter, Segment};
use tapgate_logs::records::{Classifier, Phase, Record, RecordReader, RecordSink};

static CLASSIFIER: LazyLock<Classifier> = LazyLock::new(|| Classifier::new(&[r"^disk +.ull$".into()]));

#[derive(Default)]
struct CollectingSink(Vec<(RecordClass, Vec<u8>)>);

impl RecordSink for CollectingSink {
    type Context = ();

    fn capture_context(&self, _line_offset: usize) {}

    fn accept_record(&mut self, record: Record, (): ()) -> bool {
        let class = CLASSIFIER.classify_record(&record, Phase::Stopping).class;
        self.0.extend((class != RecordClass::Benign).then_some((class, record.raw_bytes)));
        class == RecordClass::Fatal
    }
}

fn read_records(log: &[u8], chunk_size: usize) -> Vec<(RecordClass, Vec<u8>)> {
    let mut reader = RecordReader::new(CollectingSink::default());
    let mut read_segment =
        |segment: Segment<'_>| reader.read_segment(segment, &CLASSIFIER.find_candidates(segment.as_bytes()));
    let mut splitter = LineSplitter::default();
    log.chunks(chunk_size).for_each(|chunk| splitter.push_bytes(chunk, &mut read_segment));
    splitter.flush_partial_line(&mut read_segment);
    reader.flush_record();
    reader.sink.0
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&size, log)) = data.split_first() else { return };
    // A byte-order mark is recognised only at the start of a chunk, as in a real file.
    if log.iter().any(|byte| matches!(byte, 0xef | 0xfe)) {
        return;
    }
    assert_eq!(read_records(log, usize::from(size) + 1), read_records(log, usize::MAX));
});
