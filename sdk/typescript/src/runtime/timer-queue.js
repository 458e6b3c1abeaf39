/** @typedef {{ deadline: number, sequence: number, heapIndex: number }} QueueEntry */

/**
 * A binary min-heap, ordered by `deadline` and then by insertion.
 * @template {QueueEntry} T
 */
export class TimerQueue {
  /** @type {T[]} */
  #heap = [];
  #nextSequence = 0;

  /** @returns {T | undefined} */
  peek() {
    return this.#heap[0];
  }

  /** @param {T} entry */
  insert(entry) {
    entry.sequence = this.#nextSequence++;
    this.#siftUp(entry, this.#heap.length);
  }

  /** @param {T} entry */
  remove(entry) {
    const heap = this.#heap;
    const last = /** @type {T} */ (heap.pop());
    if (last === entry) return;
    // Moves the gap down to a leaf, where the last entry most likely belongs.
    let index = entry.heapIndex;
    for (let child = 2 * index + 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && isEarlier(heap[child + 1], heap[child])) child++;
      heap[index] = heap[child];
      heap[index].heapIndex = index;
      index = child;
    }
    this.#siftUp(last, index);
  }

  /**
   * @param {T} entry
   * @param {number} index
   */
  #siftUp(entry, index) {
    const heap = this.#heap;
    while (index > 0) {
      const parentIndex = (index - 1) >> 1;
      if (!isEarlier(entry, heap[parentIndex])) break;
      heap[index] = heap[parentIndex];
      heap[index].heapIndex = index;
      index = parentIndex;
    }
    heap[index] = entry;
    entry.heapIndex = index;
  }
}

/** @type {(left: QueueEntry, right: QueueEntry) => boolean} */
function isEarlier(left, right) {
  return left.deadline < right.deadline || (left.deadline === right.deadline && left.sequence < right.sequence);
}
