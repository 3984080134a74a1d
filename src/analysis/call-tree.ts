// Merges the profiler's samples from all of a module's processes into one call tree, for `--profile`.
import { getOrAdd, sum } from "../core/lists.ts";
import type { ProfileSamples, StackFrame } from "../engine/modules/messages.ts";

interface Node {
  id: number;
  callFrame: StackFrame & { scriptId: string };
  parent: Node | undefined;
  children: Map<string, Node>;
  hitCount: number;
  selfUs: number;
}

interface FunctionTime {
  frame: StackFrame;
  selfUs: number;
  /** The function's time including the functions that it calls. */
  totalUs: number;
}

const frameKey = ({ functionName, url, lineNumber, columnNumber }: StackFrame): string =>
  `${functionName}\0${url}\0${lineNumber}\0${columnNumber}`;

export class CallTree {
  private readonly nodes: Node[] = [];
  private readonly root = this.newNode({ functionName: "(root)", url: "", lineNumber: -1, columnNumber: -1 });
  private readonly samples: number[] = [];
  private readonly durations: number[] = [];

  get sampledUs(): number {
    return sum(this.durations);
  }

  add({ nodes, samples }: ProfileSamples): void {
    const merged: Node[] = [];
    for (const { parent, frame } of nodes) {
      const caller = merged[parent] ?? this.root;
      merged.push(getOrAdd(caller.children, frameKey(frame), () => this.newNode(frame, caller)));
    }
    for (const [at, us] of samples) {
      merged[at].hitCount++;
      merged[at].selfUs += us;
      this.samples.push(merged[at].id);
      this.durations.push(us);
    }
  }

  /** Lists the functions by self time, the largest first. A sample counts once in a recursive function's total. */
  functions(): FunctionTime[] {
    const times = new Map<string, FunctionTime>();
    for (const node of this.nodes.filter(({ hitCount }) => hitCount > 0)) {
      const stack = new Set<FunctionTime>();
      for (let ancestor = node; ancestor.parent; ancestor = ancestor.parent) {
        const frame = ancestor.callFrame;
        stack.add(getOrAdd(times, frameKey(frame), () => ({ frame, selfUs: 0, totalUs: 0 })));
      }
      [...stack][0].selfUs += node.selfUs;
      for (const time of stack) time.totalUs += node.selfUs;
    }
    return [...times.values()].sort((a, b) => b.selfUs - a.selfUs);
  }

  /** Returns the tree in V8's `.cpuprofile` format, with no gaps between the samples. */
  asCpuProfile(): object {
    const nodes = this.nodes.map(({ id, callFrame, hitCount, children }) => ({
      id,
      callFrame,
      hitCount,
      children: [...children.values()].map((child) => child.id),
    }));
    const timeDeltas = this.samples.map((_, at) => this.durations[at - 1] ?? 0);
    return { nodes, startTime: 0, endTime: this.sampledUs, samples: this.samples, timeDeltas };
  }

  private newNode({ functionName, url, lineNumber, columnNumber }: StackFrame, parent?: Node): Node {
    const callFrame = { functionName, scriptId: "0", url, lineNumber, columnNumber };
    const node = { id: this.nodes.length + 1, callFrame, parent, children: new Map(), hitCount: 0, selfUs: 0 };
    this.nodes.push(node);
    return node;
  }
}
