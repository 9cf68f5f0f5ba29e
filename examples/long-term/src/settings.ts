import type { ClockOptions, RecordsReadOptions } from '@shm/io';

/** The command line's options. */
export interface Settings extends ClockOptions, RecordsReadOptions {
  readonly folder: string;
  readonly out: string;
  readonly healthyUntil?: string;
  readonly repaired?: readonly string[];
  readonly conditions?: string;
  readonly columns?: readonly string[];
  readonly clockOffset?: number;
  readonly features?: 'modal' | 'autoregressive' | 'stretch';
  readonly falseAlarms?: number;
  readonly settle: number;
  readonly poll: number;
  readonly once?: boolean;
  /** Set for the simulated logger. */
  readonly simulated?: boolean;
}
