//! Merges the gate reports of several shards.

use tapgate_events::{GateAllowance, GateReport, GateVerdict, combine_gate_verdicts};

/// Makes the names and the stored file names of a shard's log sources unique among all shards.
pub fn add_source_prefixes(report: &mut GateReport, name_prefix: &str, file_name_prefix: &str) {
    for source in &mut report.sources {
        source.name.insert_str(0, name_prefix);
        if let Some(path) = &mut source.path {
            *path = path.replacen('/', &format!("/{file_name_prefix}"), 1);
        }
    }
}

pub fn merge_gate_report(merged: &mut GateReport, mut report: GateReport) {
    merged.verdict = combine_gate_verdicts(merged.verdict, report.verdict);
    merged.fatal_lines = merged.fatal_lines.saturating_add(report.fatal_lines);
    merged.error_count = merged.error_count.saturating_add(report.error_count);
    merged.errors.extend(report.errors);
    merged.sources.extend(report.sources);
    report.dropped_sources.retain(|name| !merged.dropped_sources.contains(name));
    merged.dropped_sources.extend(report.dropped_sources);
    report.reasons.retain(|reason| !merged.reasons.contains(reason));
    merged.reasons.extend(report.reasons);
    for allowance in report.allowances {
        let is_same_entry =
            |other: &&mut GateAllowance| other.pattern == allowance.pattern && other.reason == allowance.reason;
        match merged.allowances.iter_mut().find(is_same_entry) {
            Some(existing) => {
                existing.hits = existing.hits.saturating_add(allowance.hits);
                existing.required |= allowance.required;
            }
            None => merged.allowances.push(allowance),
        }
    }
}

/// A shard cannot check a `required` entry, because the matching record may be in another shard.
pub fn check_required_allowances(report: &mut GateReport) {
    for reason in report.allowances.iter().filter_map(GateAllowance::describe_missing_hit) {
        if !report.reasons.contains(&reason) {
            report.verdict = combine_gate_verdicts(report.verdict, GateVerdict::Incomplete);
            report.reasons.push(reason);
        }
    }
}
