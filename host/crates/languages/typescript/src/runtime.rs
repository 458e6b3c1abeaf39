//! The imports that only the JavaScript engine has: the `runtime` interface of `wit/engine.wit`.

use std::time::Duration;

use tapgate_capability::Poll;
use tapgate_config::limits;
use tapgate_sandbox::GuestState;
use wasmtime::component::{Linker, Resource, WasmList};
use wasmtime::{Result, StoreContextMut, ensure, format_err};

use crate::script::{CallSite, Script};
use crate::web;
use crate::web::collation::{self, Collation};

const MAX_RANDOM_BYTES: u32 = 65_536;
/// A double cannot represent every integer with this many digits.
const MIN_INEXACT_DIGITS: usize = 16;

pub fn add_to_linker(linker: &mut Linker<GuestState>) -> Result<()> {
    let mut runtime = linker.instance("tapgate:javascript/runtime")?;
    runtime.func_wrap("place", |store, (stack,): (String,)| {
        let call_site =
            store.data().entry_point.downcast_ref::<Script>().and_then(|script| script.find_call_site(&stack));
        let to_tuple = |CallSite { position, is_direct, entry_position }| {
            (position.file, position.line, position.column, is_direct, entry_position.map(|entry| entry.to_string()))
        };
        Ok((call_site.map(to_tuple),))
    })?;
    runtime.func_wrap("park", |mut store, (): ()| Ok((suspend_poll(store.data_mut())?,)))?;
    runtime.func_wrap("resume", |mut store, (id,): (u32,)| resume_poll(store.data_mut(), id))?;
    runtime.func_wrap("now", |store, (): ()| Ok((store.data().case.clock.get_elapsed().as_secs_f64() * 1e3,)))?;
    runtime.func_wrap_async("sleep", |store, (milliseconds,): (f64,)| {
        let duration = Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or(Duration::MAX);
        let timer = store.data().case.clock.wait_for(duration);
        Box::new(async move {
            timer.await;
            Ok(())
        })
    })?;
    runtime.func_wrap("random", |store, (length,): (u32,)| {
        ensure!(length <= MAX_RANDOM_BYTES, "cannot generate {length} random bytes; the limit is {MAX_RANDOM_BYTES}");
        let mut bytes = vec![0; length as usize];
        store.data().case.random.fill_bytes(&mut bytes);
        Ok((bytes,))
    })?;
    runtime.func_wrap("has-long-number", |_, (json,): (String,)| {
        Ok((json.as_bytes().split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() >= MIN_INEXACT_DIGITS),))
    })?;
    runtime.func_wrap("encode", |_, (text,): (String,)| Ok((text.into_bytes(),)))?;
    runtime.func_wrap("encoding-name", |_, (label,): (String,)| Ok((web::get_encoding_name(&label),)))?;
    runtime.func_wrap("decode", decode_text)?;
    runtime.func_wrap("parse-url", |_, (input, base): (String, Option<String>)| {
        Ok((web::parse_url(&input, base.as_deref()),))
    })?;
    runtime.func_wrap("edit-url", |_, (href, part, value): (String, String, String)| {
        Ok((web::set_url_part(&href, &part, &value),))
    })?;
    runtime.func_wrap("canonicalize-locale", |_, (tag,): (String,)| Ok((collation::canonicalize_locale(&tag),)))?;
    runtime.func_wrap("compare-text", |_, (left, right, options): (String, String, Collation)| {
        let ordering = collation::compare_text(&left, &right, &options);
        Ok((ordering.ok_or_else(|| format_err!("the locale of the collation is invalid"))? as i32,))
    })?;
    runtime.func_wrap("parse-query", |_, (query,): (String,)| Ok((web::parse_query(&query)?,)))?;
    runtime.func_wrap("write-query", |_, (pairs,): (Vec<(String, String)>,)| Ok((web::format_query(&pairs),)))
}

fn suspend_poll(state: &mut GuestState) -> Result<u32> {
    let poll = state.polls.pop().ok_or_else(|| format_err!("no poll is open"))?;
    let id = state.table.push(poll)?.rep();
    if !state.case.recorder.suspend_attempt(id) {
        state.case.recorder.record_fatal_limit(format_args!(
            "more than {} calls of `eventually` run at once",
            limits::MAX_CONCURRENT_OPERATIONS
        ));
    }
    state.check_limits().map(|()| id)
}

fn resume_poll(state: &mut GuestState, id: u32) -> Result<()> {
    ensure!(state.case.recorder.resume_attempt(id), "no suspended poll has the id {id}");
    state.polls.push(state.table.delete(Resource::<Poll>::new_own(id))?);
    Ok(())
}

fn decode_text(
    store: StoreContextMut<GuestState>,
    (encoding, bytes, keeps_bom): (String, WasmList<u8>, bool),
) -> Result<((String, bool),)> {
    let decoded = web::decode_text(&encoding, bytes.as_le_slice(&store), keeps_bom);
    Ok((decoded.ok_or_else(|| format_err!("there is no such encoding"))?,))
}
