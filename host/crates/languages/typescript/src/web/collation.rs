//! The host's implementation of `localeCompare` and `Intl.Collator`.

use std::cmp::Ordering;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{Collator, CollatorPreferences};
use icu_locale_core::Locale;
use wasmtime::component::{ComponentType, Lift};

#[derive(ComponentType, Lift)]
#[component(record)]
pub struct Collation {
    locale: String,
    sensitivity: Sensitivity,
    #[component(name = "case-first")]
    case_first: Option<CaseFirst>,
    #[component(name = "is-numeric")]
    is_numeric: Option<bool>,
    #[component(name = "ignores-punctuation")]
    ignores_punctuation: Option<bool>,
}

#[derive(Clone, Copy, ComponentType, Lift)]
#[component(enum)]
#[repr(u8)]
#[expect(dead_code, reason = "wasmtime constructs the variants from their discriminants")]
pub enum Sensitivity {
    #[component(name = "base")]
    Base,
    #[component(name = "accent")]
    Accent,
    #[component(name = "case")]
    Case,
    #[component(name = "variant")]
    Variant,
}

#[derive(Clone, Copy, ComponentType, Lift)]
#[component(enum)]
#[repr(u8)]
#[expect(dead_code, reason = "wasmtime constructs the variants from their discriminants")]
pub enum CaseFirst {
    #[component(name = "upper")]
    UpperCase,
    #[component(name = "lower")]
    LowerCase,
    #[component(name = "false")]
    Off,
}

pub fn canonicalize_locale(tag: &str) -> Option<String> {
    tag.parse::<Locale>().ok().map(|locale| locale.to_string())
}

/// Returns `None` if the locale is invalid.
pub fn compare_text(left: &str, right: &str, collation: &Collation) -> Option<Ordering> {
    let mut preferences = CollatorPreferences::from(&collation.locale.parse::<Locale>().ok()?);
    if let Some(case_first) = collation.case_first {
        preferences.case_first = Some(match case_first {
            CaseFirst::UpperCase => CollationCaseFirst::Upper,
            CaseFirst::LowerCase => CollationCaseFirst::Lower,
            CaseFirst::Off => CollationCaseFirst::False,
        });
    }
    if let Some(is_numeric) = collation.is_numeric {
        preferences.numeric_ordering =
            Some(if is_numeric { CollationNumericOrdering::True } else { CollationNumericOrdering::False });
    }
    let mut options = CollatorOptions::default();
    options.strength = Some(match collation.sensitivity {
        Sensitivity::Base | Sensitivity::Case => Strength::Primary,
        Sensitivity::Accent => Strength::Secondary,
        Sensitivity::Variant => Strength::Tertiary,
    });
    options.case_level = matches!(collation.sensitivity, Sensitivity::Case).then_some(CaseLevel::On);
    options.alternate_handling = collation
        .ignores_punctuation
        .map(|is_ignored| if is_ignored { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable });
    Some(Collator::try_new(preferences, options).ok()?.compare(left, right))
}
