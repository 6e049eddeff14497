import { entry } from '../../core/collections.ts';
import type { Invocation } from '../../core/plan.ts';
import { type Address, type Fields, formatAddress } from '../../core/state.ts';
import { wholeOf } from '../../core/system.ts';
import type { Ledger } from '../ledger/model.ts';
import type { HostState } from '../observe/state.ts';
import { callOf, guarded } from './bodies.ts';

/** What actions ask to have remembered about a resource that they are about to write, such as where a line stood. */
export class Memory {
  private readonly byAddress = new Map<string, Fields>();
  private readonly byWhole = new Map<string, Fields[]>();

  constructor(
    ledger: Ledger,
    private readonly state: HostState,
  ) {
    for (const { system, inputs, remembered } of ledger.entries.values()) {
      if (remembered) this.siblings(wholeOf(state.systems.get(system), inputs)).push(remembered);
    }
  }

  of(address: Address): Fields | undefined {
    return this.byAddress.get(formatAddress(address));
  }

  ask(invocation: Invocation): void {
    const { action, subject } = invocation;
    const { remember } = action.definition;
    if (!remember || this.of(subject)) return;
    const siblings = this.siblings(this.state.wholeOf(subject));
    const remembered = guarded(action, () => remember(callOf(invocation, this.state), siblings));
    this.byAddress.set(formatAddress(subject), remembered);
    siblings.push(remembered);
  }

  private siblings(whole: Address | undefined): Fields[] {
    return whole ? entry(this.byWhole, formatAddress(whole), () => []) : [];
  }
}
