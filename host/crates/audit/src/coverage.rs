//! Decides whether the entries of one section together cover an entry of another section.

use std::collections::{HashMap, HashSet};

use tapgate_config::ImagePattern;

use crate::entry::{AuditEntry, Extent, Section};
use crate::request_set::{RequestSet, Route};

/// A section with an index, so that comparing two sections takes time in proportion to their size.
pub struct IndexedSection<'a> {
    pub section: &'a Section,
    groups: HashMap<&'a str, Group<'a>>,
}

#[derive(Default)]
struct Group<'a> {
    entries: Vec<&'a AuditEntry>,
    prefixes: HashSet<&'a [String]>,
    max_amount: Option<f64>,
    images: Vec<&'a ImagePattern>,
    /// The key is the target, and the least frequent of the pattern's literal segments if it has any.
    request_sets: HashMap<(&'a str, Option<&'a [u8]>), Vec<&'a RequestSet>>,
}

impl<'a> IndexedSection<'a> {
    pub fn new(section: &'a Section) -> Self {
        let mut segment_counts: HashMap<&[u8], usize> = HashMap::new();
        for segment in
            section.entries.iter().flat_map(iterate_request_sets).flat_map(RequestSet::iterate_literal_segments)
        {
            *segment_counts.entry(segment).or_default() += 1;
        }
        let mut groups: HashMap<&str, Group<'a>> = HashMap::new();
        for entry in &section.entries {
            let group = groups.entry(&entry.group).or_default();
            group.entries.push(entry);
            match &entry.extent {
                Extent::Prefix(parts) => drop(group.prefixes.insert(parts)),
                Extent::UpTo(amount) => group.max_amount = Some(*amount),
                Extent::Images(pattern) => group.images.push(pattern),
                Extent::Routes(_) => {
                    for set in iterate_request_sets(entry) {
                        let rarest_segment =
                            set.iterate_literal_segments().min_by_key(|segment| segment_counts[segment]);
                        group.request_sets.entry((&set.target, rarest_segment)).or_default().push(set);
                    }
                }
            }
        }
        Self { section, groups }
    }

    /// Returns the entries of this section that are in the same group as `entry`.
    pub fn get_group_entries(&self, entry: &AuditEntry) -> &[&'a AuditEntry] {
        self.groups.get(entry.group.as_str()).map_or(&[], |group| &group.entries)
    }

    pub fn covers_entry(&self, entry: &'a AuditEntry) -> bool {
        self.groups.get(entry.group.as_str()).is_some_and(|group| match &entry.extent {
            Extent::Prefix(parts) => (1..=parts.len()).any(|length| group.prefixes.contains(&parts[..length])),
            Extent::UpTo(amount) => group.max_amount.is_some_and(|max_amount| max_amount >= *amount),
            Extent::Images(pattern) => {
                group.images.contains(&pattern)
                    || group.images.iter().any(|candidate| candidate.covers_pattern(pattern))
            }
            Extent::Routes(routes) => routes.iter().all(|route| group.covers_route(route)),
        })
    }
}

impl<'a> Group<'a> {
    fn covers_route(&self, route: &'a Route) -> bool {
        route.by_name.as_ref().is_some_and(|set| self.covers_request_set(set))
            || route.by_address.iter().all(|set| self.covers_request_set(set))
    }

    /// A different rule may cover each method.
    fn covers_request_set(&self, set: &'a RequestSet) -> bool {
        let is_covered = |method: Option<&String>| {
            let segments = set.iterate_literal_segments().map(Some).chain([None]);
            let mut candidates =
                segments.filter_map(|segment| self.request_sets.get(&(set.target.as_str(), segment))).flatten();
            candidates.any(|candidate| candidate.covers_requests(set, method))
        };
        set.methods.as_ref().map_or_else(|| is_covered(None), |methods| methods.iter().map(Some).all(is_covered))
    }
}

fn iterate_request_sets(entry: &AuditEntry) -> impl Iterator<Item = &RequestSet> {
    let routes = if let Extent::Routes(routes) = &entry.extent { &routes[..] } else { &[] };
    routes.iter().flat_map(|route| route.by_name.iter().chain(&route.by_address))
}
