//! A Chromium tab that is controlled through the DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{check_prerequisite, find_program, wait_until};

pub struct BrowserTab {
    browser: Child,
    commands: ChildStdin,
    replies: BufReader<ChildStdout>,
    session: Value,
    last_command_id: u64,
    /// Exceptions of the page's script, and requests for anything but the page.
    pub unexpected_events: Vec<Value>,
    _profile: tempfile::TempDir,
}

impl BrowserTab {
    pub fn open_page(page: &Path) -> Option<Self> {
        let chromium = find_program("chromium");
        check_prerequisite("chromium", chromium.is_some());
        let profile = tempfile::tempdir().unwrap();
        let flags = "--headless --remote-debugging-pipe --no-sandbox --no-first-run --disable-gpu --disable-breakpad \
            --password-store=basic --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND'";
        let script = format!("exec \"$0\" {flags} --user-data-dir=\"$1\" 3<&0 4>&1 </dev/null >/dev/null 2>&1");
        let mut command = Command::new("sh");
        command.args(["-c", &script]).arg(chromium?).arg(profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut browser = command.spawn().unwrap();
        let commands = browser.stdin.take().unwrap();
        let replies = BufReader::new(browser.stdout.take().unwrap());
        let mut tab = Self {
            browser,
            commands,
            replies,
            session: Value::Null,
            last_command_id: 0,
            unexpected_events: Vec::new(),
            _profile: profile,
        };

        let target = tab.send_command("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        tab.session =
            tab.send_command("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))["sessionId"]
                .take();
        tab.send_command("Runtime.enable", json!({}));
        tab.send_command("Network.enable", json!({}));
        tab.send_command("Page.navigate", json!({ "url": format!("file://{}", page.display()) }));
        wait_until("the page has loaded", || {
            tab.evaluate_script("location.protocol + document.readyState") == "file:complete"
        });
        Some(tab)
    }

    pub fn send_command(&mut self, method: &str, params: Value) -> Value {
        self.last_command_id += 1;
        let mut command = json!({ "id": self.last_command_id, "method": method, "params": params });
        if !self.session.is_null() {
            command["sessionId"] = self.session.clone();
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let mut reply: Value = serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium ended")).unwrap();
            if reply["id"] == self.last_command_id {
                return reply["result"].take();
            }
            let url = reply["params"]["request"]["url"].as_str();
            let is_external_request = url.is_some_and(|url| !url.ends_with("report.html") && !url.starts_with("data:"));
            if is_external_request || reply["method"] == "Runtime.exceptionThrown" {
                self.unexpected_events.push(reply);
            }
        }
    }

    pub fn evaluate_script(&mut self, expression: &str) -> Value {
        self.send_command("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }))["result"]["value"]
            .take()
    }

    /// Waits until an element matches `selector`, and returns its text.
    pub fn wait_for_text(&mut self, selector: &str) -> String {
        let expression = format!("document.querySelector({})?.innerText", json!(selector));
        wait_until(selector, || self.evaluate_script(&expression).is_string());
        self.evaluate_script(&expression).as_str().unwrap().into()
    }

    pub fn count_elements(&mut self, selector: &str) -> u64 {
        self.evaluate_script(&format!("document.querySelectorAll({}).length", json!(selector))).as_u64().unwrap()
    }

    /// `keys` is `Tab`, `Enter`, or characters to type.
    pub fn press_keys(&mut self, keys: &str) {
        let key_events = match keys {
            "Tab" => vec![json!({ "key": keys, "windowsVirtualKeyCode": 9 })],
            "Enter" => vec![json!({ "key": keys, "windowsVirtualKeyCode": 13, "text": "\r" })],
            _ => keys.chars().map(|key| json!({ "key": key, "text": key })).collect(),
        };
        for mut key_event in key_events {
            for kind in ["keyDown", "keyUp"] {
                key_event["type"] = kind.into();
                self.send_command("Input.dispatchKeyEvent", key_event.clone());
            }
        }
    }
}

impl Drop for BrowserTab {
    fn drop(&mut self) {
        let _ = self.commands.write_all(b"{\"id\":0,\"method\":\"Browser.close\"}\0");
        let _ = self.browser.wait();
    }
}
