//! The read position in one stream of a container's log.
//!
//! The engine can resume a log only at a whole second or at a line count. Each read therefore begins
//! with fragments that were already read, and their timestamps identify them.

use jiff::Timestamp;

#[derive(Debug, Clone, Copy)]
pub struct LogCursor {
    window_start: Timestamp,
    /// The timestamp of the last new fragment.
    last_time: Timestamp,
    /// The number of fragments with that timestamp.
    last_time_count: usize,
    /// How many of those the current read has yet to repeat. It is `None` once the read reaches new fragments.
    remaining_repeats: Option<usize>,
    /// The sum of the timestamps of all new fragments.
    total_checksum: i128,
    /// The sum of the timestamps of the window's fragments in the current read.
    read_checksum: i128,
}

impl LogCursor {
    pub fn new(window_start: Timestamp) -> Self {
        Self {
            window_start,
            last_time: window_start,
            last_time_count: 0,
            remaining_repeats: Some(0),
            total_checksum: 0,
            read_checksum: 0,
        }
    }

    pub fn begin_read(&mut self) {
        self.remaining_repeats = Some(self.last_time_count);
        self.read_checksum = 0;
    }

    pub fn last_time(&self) -> Timestamp {
        self.last_time
    }

    /// Returns whether the next fragment is new. After the first new one all are, even if the clock steps back.
    pub fn accept_fragment(&mut self, time: Timestamp) -> bool {
        match &mut self.remaining_repeats {
            Some(_) if time < self.last_time => {}
            Some(count @ 1..) if time == self.last_time => *count -= 1,
            _ => {
                self.last_time_count = if time == self.last_time { self.last_time_count + 1 } else { 1 };
                self.last_time = time;
                self.remaining_repeats = None;
                self.total_checksum += time.as_nanosecond();
                self.read_checksum += time.as_nanosecond();
                return true;
            }
        }
        if time >= self.window_start {
            self.read_checksum += time.as_nanosecond();
        }
        false
    }

    /// After a read of the whole window, returns whether it repeated exactly the fragments of the earlier reads.
    pub fn is_consistent(&self) -> bool {
        self.read_checksum == self.total_checksum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_fragments<const N: usize>(cursor: &mut LogCursor, seconds: [i64; N]) -> [bool; N] {
        cursor.begin_read();
        seconds.map(|second| cursor.accept_fragment(Timestamp::from_second(second).unwrap()))
    }

    #[test]
    fn a_second_read_resumes_after_the_first() {
        let mut cursor = LogCursor::new(Timestamp::from_second(5).unwrap());
        assert_eq!(read_fragments(&mut cursor, [4, 6, 7, 7]), [false, true, true, true]);
        assert_eq!(read_fragments(&mut cursor, [4, 6, 7, 7, 7, 3]), [false, false, false, false, true, true]);
        assert!(cursor.is_consistent());
    }

    #[test]
    fn a_second_read_detects_a_fragment_that_the_first_skipped() {
        let mut cursor = LogCursor::new(Timestamp::from_second(5).unwrap());
        read_fragments(&mut cursor, [6, 8]);
        read_fragments(&mut cursor, [6, 7, 8, 9]);
        assert!(!cursor.is_consistent());
    }
}
