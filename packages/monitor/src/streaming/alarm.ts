/** An alarm that changes only after several windows in a row disagree with it. */
export class DebouncedAlarm {
  on: boolean = false;
  private streak: number = 0;
  private readonly raiseAfter: number;
  private readonly clearAfter: number;

  constructor(raiseAfter: number, clearAfter: number) {
    this.raiseAfter = raiseAfter;
    this.clearAfter = clearAfter;
  }

  /** Takes one decided window, and tells whether the alarm changed. */
  update(damaged: boolean): boolean {
    this.streak = damaged === this.on ? 0 : this.streak + 1;
    if (this.streak < (this.on ? this.clearAfter : this.raiseAfter)) return false;
    this.on = damaged;
    this.streak = 0;
    return true;
  }
}
