//! The interface through which the gate reads every log.

/// A log file, the output of a process, or the log of a container.
///
/// A source pushes its bytes into one or more [`super::LogStream`]s. The gate calls `drain` any number
/// of times, then `check_liveness`, then `finish`.
pub trait LogSource: Send {
    /// Reads everything that has been written so far.
    fn drain(&mut self);

    /// Reports whether the source is still intact. The gate calls it once, before the application
    /// is stopped, because stopping may end the source.
    fn check_liveness(&mut self);

    /// Reads the rest and closes the source's streams.
    fn finish(self: Box<Self>);
}
