import { ShmError } from '@shm/core';
import type { Kernel } from './kernel.js';

const PAGE = 65536;
const CACHE_LINE = 64;
const LIMIT = 2 ** 31 - PAGE;

/** A compiled function over an arena's addresses. */
export type BoundKernel = (...parameters: number[]) => void;

/** A growing WebAssembly memory of up to 2 GiB, freed by the garbage collector. */
export class Arena {
  private readonly memory: WebAssembly.Memory = new WebAssembly.Memory({ initial: 1 });
  private readonly bound: Map<Kernel, BoundKernel> = new Map();
  private readonly purpose: string;
  private top: number = 0;
  /** The whole memory. Growing replaces it, so do not keep it across `allocate`. */
  f32: Float32Array = new Float32Array(this.memory.buffer);
  /** The whole memory. Growing replaces it, so do not keep it across `allocate`. */
  f64: Float64Array = new Float64Array(this.memory.buffer);

  /** @param purpose Names the work in the error for running out of memory. */
  constructor(purpose: string) {
    this.purpose = purpose;
  }

  /** The address of `bytes` new bytes. Kernels may read one cache line past any allocation. */
  allocate(bytes: number): number {
    const address = this.top;
    const end = address + Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
    if (end + CACHE_LINE > LIMIT) {
      throw new ShmError(
        'LIMIT_EXCEEDED',
        `${this.purpose} needs over ${Math.floor(end / 2 ** 20)} MiB of working memory; the limit is 2 GiB`,
      );
    }
    this.top = end;
    const size = this.f32.byteLength;
    if (end + CACHE_LINE > size) {
      // Untouched pages cost nothing, and every growth makes the engine consider a collection.
      const wanted = Math.min(Math.max(end + CACHE_LINE, 2 * size), LIMIT);
      this.memory.grow(Math.ceil((wanted - size) / PAGE));
      this.f32 = new Float32Array(this.memory.buffer);
      this.f64 = new Float64Array(this.memory.buffer);
    }
    return address;
  }

  /** Copies `values` into a new allocation. */
  put(values: Float32Array | Float64Array): number {
    const address = this.allocate(values.byteLength);
    if (values instanceof Float32Array) this.f32.set(values, address / 4);
    else this.f64.set(values, address / 8);
    return address;
  }

  /** A view that lasts until the next `allocate`. */
  floats(address: number, length: number): Float32Array {
    return this.f32.subarray(address / 4, address / 4 + length);
  }

  /** A view that lasts until the next `allocate`. */
  doubles(address: number, length: number): Float64Array {
    return this.f64.subarray(address / 8, address / 8 + length);
  }

  /** The exports of `module`, working on this memory. */
  instantiate(module: WebAssembly.Module): Record<string, BoundKernel> {
    const { exports } = new WebAssembly.Instance(module, { env: { memory: this.memory } });
    return exports as Record<string, BoundKernel>;
  }

  /** `kernel`, working on this memory. */
  bind(kernel: Kernel): BoundKernel {
    const run = this.bound.get(kernel) ?? this.instantiate(kernel()).run;
    this.bound.set(kernel, run);
    return run;
  }
}
