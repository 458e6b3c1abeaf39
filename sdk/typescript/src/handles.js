// The engine drops a resource handle only when it is disposed explicitly. Until then the host retains
// the resource, such as a whole response, and the number of resources per case is limited.

/** @type {{ owner: WeakRef<object>, handle: Disposable }[]} */
let trackedHandles = [];
let sweepThreshold = 0;

/**
 * Disposes `handle` some time after `owner` has been garbage-collected.
 * @param {object} owner
 * @param {Disposable} handle
 */
export function disposeWithOwner(owner, handle) {
  if (trackedHandles.length >= sweepThreshold) {
    const liveHandles = [];
    for (const entry of trackedHandles) {
      if (entry.owner.deref()) liveHandles.push(entry);
      else entry.handle[Symbol.dispose]();
    }
    trackedHandles = liveHandles;
    sweepThreshold = 2 * liveHandles.length + 2;
  }
  trackedHandles.push({ owner: new WeakRef(owner), handle });
}
