//! Links wasmtime's implementation of `wasi:http`, and detects a 5xx response whose status is never read.

use std::collections::HashMap;

use tapgate_capability::DeferredId;
use tapgate_sandbox::{GuestState, HostBindings};
use wasmtime::Result;
use wasmtime::component::{Linker, Resource, ResourceTable};
use wasmtime_wasi_http::p2::bindings::LinkOptions;
use wasmtime_wasi_http::p2::bindings::http::{outgoing_handler, types};
use wasmtime_wasi_http::p2::types::{HostFutureIncomingResponse, HostIncomingResponse};
use wasmtime_wasi_http::{WasiHttp, WasiHttpCtx, WasiHttpCtxView};

use crate::sender::{ArrivedResponse, RequestSender};
use crate::{MAX_HANDLE_BYTES, WasiHttpCapability};

const TYPES_INTERFACE: &str = "wasi:http/types@0.2.12";

/// The result of `future-incoming-response.get`.
type PolledResponse = Option<Result<Result<Resource<HostIncomingResponse>, types::ErrorCode>, ()>>;

struct InstanceState {
    context: WasiHttpCtx,
    sender: RequestSender,
    /// The failure that reading the status dismisses, by the index of each `incoming-response` handle.
    deferred_ids: HashMap<u32, Option<DeferredId>>,
}

impl HostBindings for WasiHttpCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> Result<()> {
        outgoing_handler::add_to_linker::<_, WasiHttp>(linker, get_view)?;
        types::add_to_linker::<_, WasiHttp>(linker, &LinkOptions::default().into(), get_view)?;
        linker.allow_shadowing(true);
        let mut interface = linker.instance(TYPES_INTERFACE)?;
        interface.func_wrap("[method]future-incoming-response.get", |mut store, (future,)| {
            Ok((take_response(store.data_mut(), future)?,))
        })?;
        interface.func_wrap("[method]incoming-response.status", |mut store, (response,)| {
            Ok((read_status(store.data_mut(), response)?,))
        })?;
        linker.allow_shadowing(false);
        Ok(())
    }
}

fn get_instance_state(state: &mut GuestState) -> (&mut InstanceState, &mut ResourceTable) {
    let instance_state = state.extensions.get_or_insert_with(|| {
        let mut context = WasiHttpCtx::new();
        context.set_field_size_limit(MAX_HANDLE_BYTES);
        let sender = RequestSender(state.capabilities.get_state());
        InstanceState { context, sender, deferred_ids: HashMap::new() }
    });
    (instance_state, &mut state.table)
}

fn get_view(state: &mut GuestState) -> WasiHttpCtxView<'_> {
    let (InstanceState { context, sender, .. }, table) = get_instance_state(state);
    WasiHttpCtxView { hooks: sender, table, ctx: context }
}

fn take_response(state: &mut GuestState, future: Resource<HostFutureIncomingResponse>) -> Result<PolledResponse> {
    let arrived = match state.table.get(&future)? {
        HostFutureIncomingResponse::Ready(Ok((response, _))) => response.extensions().get::<ArrivedResponse>().cloned(),
        _ => None,
    };
    let polled = types::HostFutureIncomingResponse::get(&mut get_view(state), future)?;
    if let (Some(ArrivedResponse { response, undelivered_id }), Some(Ok(Ok(handle)))) = (arrived, &polled) {
        get_instance_state(state).0.sender.0.undelivered_errors.lock().dismiss_failure(undelivered_id);
        let failure = response.to_deferred_failure(&state.case.run);
        let deferred_id = failure.map(|failure| state.defer_failure(failure)).transpose()?;
        get_instance_state(state).0.deferred_ids.insert(handle.rep(), deferred_id);
        state.latest_exchange = Some(response);
    }
    state.check_limits()?;
    Ok(polled)
}

fn read_status(state: &mut GuestState, response: Resource<HostIncomingResponse>) -> Result<u16> {
    let deferred_id = get_instance_state(state).0.deferred_ids.remove(&response.rep()).flatten();
    state.deferred.dismiss_failure(deferred_id);
    Ok(state.table.get(&response)?.status)
}
