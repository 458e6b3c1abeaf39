//! The `browser` capability, on real Chromium. Every address that a page requests belongs to a test's own server.

mod confinement;
mod elements;
mod page_errors;
mod process;
mod test_files;

use crate::support::{self, MockResponse, Project, ReceivedRequest, Server};

fn find_chromium() -> Option<std::path::PathBuf> {
    let executable = ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(support::find_program);
    support::check_prerequisite("Chromium", executable.is_some());
    executable
}

fn create_html_response(body: &str) -> MockResponse {
    MockResponse::new(200, body).with_header("content-type", "text/html; charset=utf-8")
}

fn serve_site(request: &ReceivedRequest) -> MockResponse {
    let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
    match path {
        "/form" => create_html_response(include_str!("site/form.html")),
        "/delayed" => create_html_response(include_str!("site/delayed.html")),
        "/outbound" => create_html_response(include_str!("site/outbound.html")),
        "/worker.js" => {
            MockResponse::new(200, include_str!("site/worker.js")).with_header("content-type", "text/javascript")
        }
        "/redirect" => MockResponse::redirect(302, query),
        "/loop" => MockResponse::redirect(302, "/loop"),
        "/missing" => MockResponse::new(404, ""),
        "/posted" => create_html_response(&format!(
            "<title>Posted</title><pre>{}</pre>",
            request.get_body_text().replace('&', " ")
        )),
        "/plain" => create_html_response(
            "<search><img alt=Logo width=9 height=9></search><span style='display: contents'>Oops</span>\
             <select><option>Tea<option hidden>Gone</select>\
             <div role=alert><p style='position: fixed'>Toast</div>\
             <div role=status style='height: 0; overflow: hidden'><p>Folded</div>\
             <div><template shadowrootmode=open><style>p { color: red }</style><p>Shaded</template></div>\
             <div style='display: none'><p>Saved</div><ul><li>Shown<li hidden>Saved<li></ul>",
        ),
        "/cookie" => create_html_response(request.get_header("cookie").unwrap_or("none")),
        _ => create_html_response("<title>Home</title><h1>Home</h1>"),
    }
}

/// Creates a suite in which `app` is the surface `app`, and the lane `web` may browse it.
fn create_project(app: &Server) -> Project {
    let gate = "[gate]\noff = \"no log\"\nsettle = \"0s\"";
    Project::new(&format!(
        "{gate}\n[surfaces.app]\nurl = \"{}\"\n[lanes.web]\ntimeout = \"3m\"\nbrowser = [\"app\"]",
        app.url
    ))
}

#[test]
fn a_localhost_name_reaches_a_server_that_listens_only_on_ipv6() {
    use std::io::{BufRead, BufReader, Write};

    let Some(_) = find_chromium() else { return };
    // IPv6 is optional, also in CI.
    let Ok(listener) = std::net::TcpListener::bind("[::1]:0") else { return };
    let url = format!("http://app.localhost:{}", listener.local_addr().unwrap().port());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                let _ = (&stream).write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\nconnection: close\r\n\r\nok");
            });
        }
    });
    let server = Server::start(serve_site);
    let project = create_project(&server);
    project.write_file("registry.toml", project.read_file("registry.toml").replace(&server.url, &url));
    project
        .add_scenario("home", "web", "check.equal(browser.open('app').status, 200);")
        .run_suite(&[])
        .assert_exit_code(0);
}

#[test]
fn a_misspelled_role_and_the_shared_clipboard_are_rejected() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&Server::start(serve_site));
    let open = "const page = browser.open('app', '/form');";
    project.add_scenario("role", "web", &format!("{open} check.equal(page.byRole('buton').count(), 0);"));
    project.add_scenario("paste", "web", &format!("{open} page.byRole('button').press('Control+v'); check.ok(true);"));
    project
        .run_suite(&[])
        .assert_case_failed("role", "ARIA has no role")
        .assert_case_failed("paste", "clipboard that all cases share");
}
