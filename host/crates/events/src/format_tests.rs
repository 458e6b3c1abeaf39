//! Pins the serialized form of every event type, so that renaming a field cannot change `events.jsonl`.

use crate::event::Event;

const STORED_EVENTS: &str = r#"{"type":"run-started","format":1,"run_id":"r","started_at":"2026-01-01T00:00:00Z","tapgate":"0.1.0","commit":"c","no_skips":false,"no_flaky":true,"us":0}
{"type":"planned","root":"/","cases":[{"name":"v/a","scenario":"a","variant":"v","lane":"l","description":"d","source":"a.ts","place":0}],"gaps":[{"scenario":"a","variant":"w","reason":"r"}],"rules":["k"],"jobs":1,"total":1,"plan_hash":"h","shard":{"index":1,"count":2,"sources_hash":"s"},"us":1}
{"type":"planned","root":"/","cases":[{"name":"a > t","scenario":"a","lane":"l","place":0,"titles":["t"],"at":{"file":"f","line":1,"column":0},"directory":"a/t"}],"gaps":[],"rules":[],"jobs":1,"total":1,"plan_hash":"h","has_reported_cases":true,"us":1}
{"type":"check","name":"n","count":2,"us":8,"case":0}
{"type":"case-finished","outcome":"failed","reported":[{"title":"t","outcome":"failed","reason":"r","failure":{"cause":"check","name":"n"}}],"us":8,"case":0}
{"type":"notice","message":"m","us":2}
{"type":"problem","kind":"usage","message":"m","us":3}
{"type":"problem","kind":"locked","message":"m","code":"example","us":3}
{"type":"interrupted","signal":2,"us":4}
{"type":"case-started","attempt":1,"us":5,"case":0}
{"type":"step-started","name":"n","us":6,"case":0}
{"type":"step-finished","us":7,"case":0}
{"type":"check","name":"n","us":8,"case":0}
{"type":"failure","cause":"no-checks","name":"n","us":9,"case":0}
{"type":"failure","cause":"check","name":"n","message":"m","expected":"e","actual":"a","diff":"d","at":{"file":"f","line":1,"column":2},"exchange":{"request":"q","response":"r","curl":"c"},"us":9,"case":0}
{"type":"decision","capability":"http","action":"a","allowed":true,"rule":"k","us":10,"case":0}
{"type":"request","id":"i","method":"GET","url":"u","status":200,"took_us":1,"resent":true,"us":11,"case":0}
{"type":"log","level":"warn","message":"m","us":12,"case":0}
{"type":"evidence","title":"t","text":"x","us":13,"case":0}
{"type":"attachment","title":"t","path":"p","us":14,"case":0}
{"type":"case-finished","outcome":"failed","reason":"r","retrying":true,"records":[{"source":"s","level":"fatal","text":"x"}],"us":15,"case":0}
{"type":"case-finished","outcome":"passed","us":15,"case":0}
{"type":"gate-line","source":"s","text":"x","pattern":"p","allowed":"r","request":"i","cases":[0],"us":16}
{"type":"gate-finished","verdict":"fatal","reasons":["r"],"fatal_lines":1,"sources":[{"name":"s","bytes":1,"path":"p","excerpt":"x"}],"allowances":[{"pattern":"p","reason":"r","hits":1,"required":true}],"error_count":1,"errors":[{"source":"s","text":"x","pattern":"p","cases":[]}],"dropped_sources":["d"],"us":17}
{"type":"run-finished","us":18}"#;

#[test]
fn every_event_type_round_trips_byte_for_byte() {
    for line in STORED_EVENTS.lines() {
        let event: Event = serde_json::from_str(line).unwrap();
        assert_eq!(serde_json::to_string(&event).unwrap(), line);
    }
}
