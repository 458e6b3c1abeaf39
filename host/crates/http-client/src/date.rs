//! Dates in `Expires` and `Retry-After`.

use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Returns the time from `now` until the date in `text`, which is zero for a past date.
pub fn parse_duration_until(text: &str, now: SystemTime) -> Option<Duration> {
    Some(parse_system_time(text)?.duration_since(now).unwrap_or_default())
}

/// Returns the Unix epoch for a date before it.
pub(crate) fn parse_system_time(text: &str) -> Option<SystemTime> {
    let seconds = parse_date(text)?.as_second().try_into().unwrap_or_default();
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
}

/// Parses a date as RFC 6265, section 5.1.1, specifies: the tokens may be in any order, and the zone is ignored.
fn parse_date(text: &str) -> Option<Timestamp> {
    let mut time: Option<[i8; 3]> = None;
    let mut day: Option<i8> = None;
    let mut month: Option<i8> = None;
    let mut year: Option<i16> = None;
    for token in text.split(|character: char| !character.is_ascii_alphanumeric() && character != ':') {
        let digits = get_leading_digits(token);
        if time.is_none() && token.contains(':') {
            time = parse_time(token);
        } else if day.is_none() && (1..=2).contains(&digits.len()) {
            day = digits.parse().ok();
        } else if year.is_none() && (2..=4).contains(&digits.len()) {
            year = digits.parse().ok();
        } else if month.is_none() {
            let prefix = token.get(..3).unwrap_or_default();
            month = (1..=12).zip(MONTHS).find(|(_, name)| prefix.eq_ignore_ascii_case(name)).map(|(number, _)| number);
        }
    }
    let year = match year? {
        year @ 0..70 => year + 2000,
        year @ 70..100 => year + 1900,
        year => year,
    };
    let [hour, minute, second] = time?;
    let date_time = DateTime::new(year, month?, day?, hour, minute, second, 0).ok()?;
    // Only the last day of the year 9999 is out of range.
    Some(Offset::UTC.to_timestamp(date_time).unwrap_or(Timestamp::MAX))
}

fn parse_time(token: &str) -> Option<[i8; 3]> {
    let mut fields = token.split(':').map(|field| get_leading_digits(field).parse().ok());
    Some([fields.next()??, fields.next()??, fields.next()??])
}

fn get_leading_digits(token: &str) -> &str {
    &token[..token.bytes().take_while(u8::is_ascii_digit).count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn http_date_is_parsed_in_every_common_format() {
        for text in [
            "Sun, 06 Nov 1994 08:49:37 GMT",
            "Sun, 06 Nov 1994 08:49:37 UTC",
            "Sunday, 06-Nov-94 08:49:37 GMT",
            "Sun Nov  6 08:49:37 1994",
            "Sun Nov 06 1994 08:49:37 GMT+0000 (Coordinated Universal Time)",
            "6 november 1994 8:49:37 -0000",
        ] {
            assert_eq!(parse_date(text).map(Timestamp::as_second), Some(784_111_777), "{text}");
        }
        for text in ["", "0", "never", "Sun, 31 Nov 1994 08:49:37 GMT", "Sun, 06 Nov 1994"] {
            assert_eq!(parse_date(text), None, "{text}");
        }
    }
}
