//! The DNS server of a pod (RFC 1035, section 4.1). Each known name resolves to the loopback address.

const HEADER_BYTES: usize = 12;
const TYPE_A: [u8; 2] = [0, 1];
const RCODE_NXDOMAIN: u8 = 3;
/// A pointer to the question's name, type A, class IN, a TTL of 0, and 127.0.0.1.
const LOOPBACK_RECORD: [u8; 16] = [0xc0, HEADER_BYTES as u8, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1];

/// Returns `None` if `query` is not a standard query with one question.
pub fn build_response(query: &[u8], is_known: impl Fn(&str) -> bool) -> Option<Vec<u8>> {
    let [id_high, id_low, flags @ 0..=7, _, 0, 1, ..] = *query else { return None };
    let mut labels = Vec::new();
    let mut offset = HEADER_BYTES;
    while let length @ 1.. = usize::from(*query.get(offset)?) {
        labels.push(str::from_utf8(query.get(offset + 1..=offset + length)?).ok()?);
        offset += 1 + length;
    }
    let question = query.get(HEADER_BYTES..offset + 5)?;
    let exists = is_known(&labels.join(".").to_ascii_lowercase());
    let has_address = exists && query[offset + 1..offset + 3] == TYPE_A;

    // The response is authoritative and offers recursion, which resolvers expect of their configured server.
    let flags = [0x84 | (flags & 1), 0x80 | if exists { 0 } else { RCODE_NXDOMAIN }];
    let counts = [0, 1, 0, u8::from(has_address), 0, 0, 0, 0];
    let record = if has_address { &LOOPBACK_RECORD[..] } else { &[] };
    Some([&[id_high, id_low][..], &flags, &counts, question, record].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_query(name: &[u8], record_type: u8) -> Vec<u8> {
        [&[7, 9, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0][..], name, &[0, 0, record_type, 0, 1]].concat()
    }

    #[test]
    fn only_a_known_name_has_an_address() {
        let resolve_name =
            |name, record_type| build_response(&build_query(name, record_type), |name| name == "db.eu").unwrap();
        assert!(resolve_name(b"\x02DB\x02eu", 1).ends_with(&[127, 0, 0, 1]));
        assert_eq!(resolve_name(b"\x02db\x02eu", 28)[..8], [7, 9, 0x85, 0x80, 0, 1, 0, 0]);
        assert_eq!(resolve_name(b"\x03web", 1)[..8], [7, 9, 0x85, 0x83, 0, 1, 0, 0]);
    }

    #[test]
    fn a_truncated_query_gets_no_response() {
        let query = build_query(b"\x02db", 1);
        assert!((0..query.len()).all(|length| build_response(&query[..length], |_| true).is_none()));
    }
}
