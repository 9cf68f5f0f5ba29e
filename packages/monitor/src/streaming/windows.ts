import { allocateRecords, type RecordLayout, type Records } from '@shm/core';
import type { Run } from './chunks.js';

/** One record, whose memory the next window takes over. */
export interface TimedWindow {
  readonly records: Records;
  readonly start: number;
  readonly end: number;
}

/** Cuts a stream into windows, in the memory of one. */
export class WindowCutter {
  private readonly records: Records;
  private readonly length: number;
  private readonly hop: number;
  private readonly jitter: number;
  private filled: number = 0;
  /** Times are counted in samples from here, so that no rounding depends on the chunks. */
  private origin: number = 0;
  private received: number = 0;
  /** How far the last time stamp was ahead of the count of samples. */
  private drift: number = 0;

  constructor(
    { length, channelCount, sampleRate, channels, units }: RecordLayout,
    hop: number,
    jitter: number,
  ) {
    this.records = {
      data: allocateRecords([1, channelCount, length], false),
      sampleRate,
      channels,
      units,
    };
    this.length = length;
    this.hop = hop;
    this.jitter = jitter;
  }

  /** The windows that `run` completes. A jump in time gives one that is all gap. */
  *cut(run: Run): Generator<TimedWindow> {
    if (run.length === 0) return;
    if (run.time !== undefined) yield* this.keepTime(run.time);
    const { length, hop } = this;
    const { data: buffer, shape } = this.records.data;
    for (let first = 0; first < run.length; ) {
      const count = Math.min(run.length - first, length - this.filled);
      for (let c = 0, at = this.filled; c < shape[1]; c++, at += length)
        run.copy(c, first, count, buffer, at);
      first += count;
      this.filled += count;
      this.received += count;
      if (this.filled < length) return;
      yield this.window(this.timeAt(this.received));
      if (hop < length) buffer.copyWithin(0, hop);
      this.filled -= hop;
    }
  }

  private timeAt(sample: number): number {
    return this.origin + sample / this.records.sampleRate;
  }

  private window(end: number): TimedWindow {
    const start = this.timeAt(this.received - this.filled);
    return { records: { ...this.records, time: [start] }, start, end };
  }

  private *keepTime(time: number): Generator<TimedWindow> {
    const ahead = time - this.timeAt(this.received);
    if (this.received > 0 && Math.abs(ahead - this.drift) <= this.jitter) {
      // A clock that runs a little fast or slow is followed, and is no gap.
      const step = Math.abs(ahead) > this.jitter ? ahead : 0;
      this.origin += step;
      this.drift = ahead - step;
      return;
    }
    if (this.received > 0) {
      this.records.data.data.fill(Number.NaN);
      yield this.window(Math.max(time, this.timeAt(this.received)));
    }
    this.origin = time;
    this.received = 0;
    this.filled = 0;
    this.drift = 0;
  }
}
