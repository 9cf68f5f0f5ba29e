/** Cuts the learning rate to a tenth when validation stalls, and stops when it stalls again. */
export class Schedule {
  rate: number;
  private dropped: boolean = false;
  private best: number = Infinity;
  private stalled: number = 0;
  private readonly patience: number;
  private readonly lastFastEpoch: number;

  constructor(rate: number, patience: number, epochs: number) {
    this.rate = rate;
    this.patience = patience;
    this.lastFastEpoch = Math.ceil(0.8 * epochs);
  }

  /** Takes an epoch's validation loss, and tells whether to stop. */
  update(epoch: number, loss: number): boolean {
    this.stalled = loss < this.best ? 0 : this.stalled + 1;
    this.best = Math.min(this.best, loss);
    if (this.dropped) return this.stalled >= this.patience;
    if (this.stalled >= this.patience || epoch >= this.lastFastEpoch) {
      this.rate /= 10;
      this.dropped = true;
      this.stalled = 0;
    }
    return false;
  }
}
