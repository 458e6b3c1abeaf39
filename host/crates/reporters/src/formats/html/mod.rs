//! `report.html`. The verdict is in the markup. Everything else is JSON, from which the page's script
//! creates elements on demand. The script inserts strings only as text nodes.

mod page_data;

use std::io::{self, Write};
use std::path::Path;

use tapgate_diagnostics::CommandError;
use tapgate_diagnostics::escape::escape_markup;
use tapgate_events::Verdict;

use crate::formats::html::page_data::PageData;
use crate::model::run::RunModel;
use crate::output::ReportOutput;
use crate::reporter::Reporter;
use crate::sink;
use crate::storage::layout::HTML_FILE;

const SCRIPT: &str =
    concat!(include_str!("dom.js"), include_str!("case.js"), include_str!("timeline.js"), include_str!("page.js"));

pub struct HtmlReporter;

impl Reporter for HtmlReporter {
    fn create(_output: &mut ReportOutput) -> Result<Option<Self>, CommandError> {
        Ok(Some(Self))
    }

    fn write_document(&mut self, run: &RunModel, verdict: &Verdict, output: &mut ReportOutput) {
        let directory = output.directory.path();
        let result = sink::write_file(&directory.join(HTML_FILE), |writer| write_page(writer, run, verdict, directory));
        output.record_error(result);
    }
}

fn write_page(writer: &mut impl Write, run: &RunModel, verdict: &Verdict, run_directory: &Path) -> io::Result<()> {
    write!(
        writer,
        include_str!("head.html"),
        verdict = verdict.exit.as_str(),
        reason = escape_markup(&verdict.reason),
        exit_code = verdict.exit.code(),
        style = include_str!("page.css")
    )?;
    writer.write_all(br#"<script type="application/json" id="data">"#)?;
    ScriptEscaper(&mut *writer).write_all(&serde_json::to_vec(&PageData::new(run, run_directory))?)?;
    writer.write_all(b"</script>\n<script type=\"application/jsonl\" id=\"events\">")?;
    run.write_traces(&mut ScriptEscaper(&mut *writer))?;
    write!(writer, "</script>\n<script type=\"module\">\n{SCRIPT}</script>\n</body>\n</html>\n")
}

/// Escapes each `<` in JSON, so that the JSON cannot close its `script` element.
struct ScriptEscaper<W>(W);

impl<W: Write> Write for ScriptEscaper<W> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        let mut start = 0;
        for offset in memchr::memchr_iter(b'<', json) {
            self.0.write_all(&json[start..offset])?;
            self.0.write_all(b"\\u003c")?;
            start = offset + 1;
        }
        self.0.write_all(&json[start..]).map(|()| json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
