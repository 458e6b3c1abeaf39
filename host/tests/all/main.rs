//! The tests that drive the real `tapgate` command, by area.

mod architecture;
mod audit;
mod browser;
mod build;
mod checks;
mod conformance;
mod containment;
mod demo;
mod docker;
mod docs;
mod http;
mod judge;
mod limits;
mod python;
mod registry;
mod report;
mod run;
mod stack;
mod support;
mod typescript;
