//! A running `tapgate run --watch`.

use std::fs::{self, File};
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};

use super::{Project, wait_until};

pub const IDLE_MARKER: &str = "waiting for changes";

/// Its stdout and stderr go to one file outside the suite.
pub struct WatchProcess<'a> {
    project: &'a Project,
    child: Child,
    read_offset: usize,
}

impl<'a> WatchProcess<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self::with_args(project, &[])
    }

    pub fn with_args(project: &'a Project, args: &[&str]) -> Self {
        let output = File::create(project.resolve_path("../output")).unwrap();
        let child = project
            .build_command(&[&["run", "--watch"], args].concat())
            .stderr(output.try_clone().unwrap())
            .stdout(output)
            .spawn()
            .unwrap();
        Self { project, child, read_offset: 0 }
    }

    pub fn read_until(&mut self, marker: &str) -> String {
        wait_until(marker, || self.project.read_file("../output")[self.read_offset..].contains(marker));
        let text = self.project.read_file("../output")[self.read_offset..].split(marker).next().unwrap().to_owned();
        self.read_offset += text.len() + marker.len();
        text
    }

    /// Returns the TAP points of the next run, without the gate's.
    pub fn read_next_run(&mut self) -> Vec<String> {
        let text = self.read_until(IDLE_MARKER);
        let points = text.lines().filter(|line| line.starts_with("ok ") || line.starts_with("not ok "));
        points.filter(|line| !line.contains("fatal gate")).map(str::to_owned).collect()
    }

    /// Saves as editors do, by renaming a new file over the old one.
    pub fn save_file(&self, path: &str, text: &str) {
        self.project.write_file("../saving", text);
        fs::rename(self.project.resolve_path("../saving"), self.project.resolve_path(path)).unwrap();
    }

    pub fn send_interrupt(&mut self) -> Option<i32> {
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
        self.child.wait().unwrap().code()
    }
}

impl Drop for WatchProcess<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
