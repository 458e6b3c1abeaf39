//! Tracks whether the logs are whole, up to date and the application's own.
//!
//! Each health request inside the window carries a marker. A log that shows a marker has
//! everything that was logged before it.

use std::collections::HashMap;

use indexmap::IndexMap;
use memchr::memmem;
use tapgate_config::text;
use tapgate_events::GateSource;

use crate::records::MARKER_PREFIX;

/// Like a request id, a marker has 32 hexadecimal digits: 8 each for its prefix, the surface, the
/// run and a sequence number.
const MARKER_LENGTH: usize = 32;
const MAX_GAPS: usize = 20;
/// A log is untrusted, so the surfaces that it can add to a source are limited.
const MAX_SURFACES_PER_SOURCE: usize = 1_000;

pub type SourceIndex = usize;
type SurfaceKey = u32;

/// Whether the gate can read the output of the application's own process.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ApplicationOutput {
    /// tapgate did not start the application.
    #[default]
    Unavailable,
    Open,
    /// `start` has exited, and left no process that holds its output.
    Closed,
}

pub struct CompletenessTracker {
    run_id: String,
    surfaces: HashMap<SurfaceKey, HealthRequests>,
    sources: IndexMap<String, SourceState>,
    /// The reasons for which the gate is incomplete.
    gaps: Vec<String>,
    pub application_output: ApplicationOutput,
}

/// The health requests to one surface.
#[derive(Default)]
struct HealthRequests {
    surface: String,
    path: String,
    sent_count: u32,
    sent_before_cases: u32,
    sent_before_closing: u32,
}

#[derive(Default)]
struct SourceState {
    byte_count: u64,
    /// For example stdout and stderr, or a file and its rotated predecessors.
    open_stream_count: usize,
    /// Its replicas may share the requests.
    is_feed: bool,
    is_sidecar: bool,
    has_grown: bool,
    was_silent_at_opening: bool,
    /// Lines with a health path and no request id, which either tapgate or a scenario caused.
    unattributed_health_lines: u32,
    markers: HashMap<SurfaceKey, SeenMarkers>,
}

#[derive(Default)]
struct SeenMarkers {
    first_number: Option<u32>,
    latest_number: u32,
    count: u32,
    has_consecutive_pair: bool,
}

pub struct LaggingSource {
    pub description: String,
    /// It does not sample requests, so the closing marker must arrive.
    pub shows_every_marker: bool,
}

impl CompletenessTracker {
    pub fn new(run_id: &str) -> Self {
        Self {
            run_id: run_id.into(),
            surfaces: HashMap::new(),
            sources: IndexMap::new(),
            gaps: Vec::new(),
            application_output: ApplicationOutput::default(),
        }
    }

    pub fn open_stream(&mut self, name: &str, is_feed: bool) -> SourceIndex {
        let entry = self.sources.entry(name.into());
        let index = entry.index();
        let source = entry.or_default();
        source.open_stream_count += 1;
        source.is_feed = is_feed;
        index
    }

    pub fn close_stream(&mut self, index: SourceIndex) {
        self.sources[index].open_stream_count -= 1;
    }

    pub fn mark_sidecar(&mut self, name: &str) {
        self.sources.entry(name.into()).or_default().is_sidecar = true;
    }

    pub fn is_sidecar(&self, index: SourceIndex) -> bool {
        self.sources[index].is_sidecar
    }

    pub fn add_byte_count(&mut self, index: SourceIndex, byte_count: u64) {
        self.sources[index].byte_count += byte_count;
    }

    pub fn add_gap(&mut self, reason: String) {
        if self.gaps.len() < MAX_GAPS && !self.gaps.contains(&reason) {
            self.gaps.push(reason);
        }
    }

    pub fn create_marker(&mut self, surface: &str, path: &str) -> String {
        let key = parse_hexadecimal(&text::compute_sha256_hex(surface).as_bytes()[..8]).unwrap_or_default();
        let create_requests = || HealthRequests { surface: surface.into(), path: path.into(), ..Default::default() };
        let requests = self.surfaces.entry(key).or_insert_with(create_requests);
        requests.sent_count += 1;
        format!("{MARKER_PREFIX}{key:08x}{}{:08x}", &self.run_id[8..], requests.sent_count)
    }

    pub fn has_shown_marker(&self, name: &str) -> bool {
        self.sources.get(name).is_some_and(|source| source.markers.values().any(|seen| seen.count > 0))
    }

    pub fn mark_silent_at_opening(&mut self, name: &str) {
        self.surfaces.values_mut().for_each(|requests| requests.sent_before_cases = requests.sent_count);
        self.sources.get_mut(name).into_iter().for_each(|source| source.was_silent_at_opening = true);
    }

    /// Only the markers that are created from now on show that a log is up to date.
    pub fn begin_closing(&mut self) {
        self.surfaces.values_mut().for_each(|requests| requests.sent_before_closing = requests.sent_count);
    }

    /// Records the markers in `lines`, including an earlier run's. Returns whether one is a closing marker.
    pub fn record_markers(&mut self, index: SourceIndex, lines: &[u8]) -> bool {
        let mut has_closing_marker = false;
        for start in memmem::find_iter(lines, MARKER_PREFIX) {
            let Some(marker) = lines.get(start..start + MARKER_LENGTH) else { continue };
            let Some(key) = parse_hexadecimal(&marker[8..16]) else { continue };
            let Some(number) = parse_hexadecimal(&marker[24..]) else { continue };
            let is_from_this_run = marker[16..24] == self.run_id.as_bytes()[8..];
            let is_closing = |requests: &HealthRequests| (1..number).contains(&requests.sent_before_closing);
            has_closing_marker |= is_from_this_run && self.surfaces.get(&key).is_some_and(is_closing);
            let markers = &mut self.sources[index].markers;
            if markers.len() < MAX_SURFACES_PER_SOURCE || self.surfaces.contains_key(&key) {
                let seen = markers.entry(key).or_default();
                if is_from_this_run && number > seen.latest_number {
                    seen.has_consecutive_pair |= seen.count > 0 && number == seen.latest_number + 1;
                    seen.first_number.get_or_insert(number);
                    seen.latest_number = number;
                    seen.count += 1;
                }
            }
        }
        has_closing_marker
    }

    /// Looks for a line that a scenario's request may have caused. Returns whether the source has had one.
    pub fn record_growth(&mut self, index: SourceIndex, lines: &[u8], has_sent_requests: bool) -> bool {
        let source = &mut self.sources[index];
        let has_health_path = |text: &[u8]| self.surfaces.values().any(|requests| contains_path(text, &requests.path));
        if !has_sent_requests && !has_health_path(lines) {
            return false;
        }
        let has_no_marker = |line: &&[u8]| memmem::find(line, MARKER_PREFIX.as_bytes()).is_none();
        for line in lines.split_inclusive(|byte| *byte == b'\n').filter(has_no_marker) {
            if has_health_path(line) && memmem::find(line, self.run_id.as_bytes()).is_none() {
                source.unattributed_health_lines = source.unattributed_health_lines.saturating_add(1);
            } else if has_sent_requests {
                source.has_grown = true;
                break;
            }
        }
        source.has_grown
    }

    /// Returns whether any source has more than a banner and the lines of tapgate's health requests.
    pub fn has_growth(&self) -> bool {
        self.sources.values().filter(|source| !source.is_sidecar).any(|source| {
            let count_unseen = |(key, requests): (&SurfaceKey, &HealthRequests)| {
                requests.sent_count.saturating_sub(source.markers.get(key).map_or(0, |seen| seen.count))
            };
            let unseen_count = self.surfaces.iter().map(count_unseen).max().unwrap_or(0);
            source.has_grown || source.unattributed_health_lines > unseen_count
        })
    }

    pub fn find_sources_missing_closing_marker(&self) -> Vec<LaggingSource> {
        let mut lagging_sources = Vec::new();
        for (key, requests) in &self.surfaces {
            if requests.sent_count == requests.sent_before_closing {
                continue;
            }
            let is_closing = |seen: &SeenMarkers| seen.latest_number > requests.sent_before_closing;
            let has_arrived = self.sources.values().any(|source| source.markers.get(key).is_some_and(is_closing));
            for (name, source) in self.sources.iter().filter(|(_, source)| source.open_stream_count > 0) {
                let Some(seen) = source.markers.get(key) else { continue };
                if !(is_closing(seen) || (source.is_feed && has_arrived)) {
                    let surface = &requests.surface;
                    lagging_sources.push(LaggingSource {
                        description: format!(
                            "{name} has shown health requests to `{surface}`, but not the closing one"
                        ),
                        shows_every_marker: seen.has_consecutive_pair,
                    });
                }
            }
        }
        lagging_sources
    }

    /// Returns every reason for which the gate is incomplete, including those that show only at the end.
    pub fn collect_gaps(&mut self) -> Vec<String> {
        let mut final_gaps = Vec::new();
        for (name, source) in &self.sources {
            let has_missed_opening = |(key, seen): (&SurfaceKey, &SeenMarkers)| {
                Some(seen.first_number? > self.surfaces.get(key)?.sent_before_cases)
            };
            if source.was_silent_at_opening && source.markers.iter().filter_map(has_missed_opening).min() == Some(true)
            {
                let remedy = "have it replay the last few seconds";
                final_gaps.push(format!("{name} reached its log only after the first case had begun; {remedy}"));
            }
        }
        final_gaps.into_iter().for_each(|gap| self.add_gap(gap));
        self.gaps.clone()
    }

    pub fn has_gap(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub fn has_source(&self) -> bool {
        !self.sources.is_empty()
    }

    pub fn has_application_feed(&self) -> bool {
        self.sources.values().any(|source| source.is_feed && !source.is_sidecar)
    }

    pub fn get_source_name(&self, index: SourceIndex) -> String {
        self.sources.get_index(index).map(|(name, _)| name.clone()).unwrap_or_default()
    }

    /// The position of a source in the result is its [`SourceIndex`].
    pub fn list_sources(&self) -> Vec<GateSource> {
        let describe_source = |(name, source): (&String, &SourceState)| GateSource {
            name: name.clone(),
            bytes: source.byte_count,
            ..GateSource::default()
        };
        self.sources.iter().map(describe_source).collect()
    }
}

fn parse_hexadecimal(digits: &[u8]) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

fn contains_path(text: &[u8], path: &str) -> bool {
    memmem::find_iter(text, path).any(|start| {
        matches!(text[..start].last(), None | Some(b' ' | b'"' | b'=' | b'\n'))
            && matches!(text.get(start + path.len()), None | Some(b' ' | b'"' | b'?' | b'\r' | b'\n'))
    })
}
