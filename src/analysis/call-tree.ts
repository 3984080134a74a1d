// The samples of a module's processes, as one tree of calls.
import { getOrAdd, sum } from "../core/lists.ts";
import type { Sampled, StackFrame } from "../engine/modules/messages.ts";

interface Node {
  id: number;
  callFrame: StackFrame & { scriptId: string };
  parent: Node | undefined;
  children: Map<string, Node>;
  hitCount: number;
  selfUs: number;
}

export interface FunctionTime {
  frame: StackFrame;
  selfUs: number;
  /** With what it calls. */
  totalUs: number;
}

const keyOf = ({ functionName, url, lineNumber, columnNumber }: StackFrame): string =>
  `${functionName}\0${url}\0${lineNumber}\0${columnNumber}`;

export class CallTree {
  private readonly nodes: Node[] = [];
  private readonly root = this.newNode({ functionName: "(root)", url: "", lineNumber: -1, columnNumber: -1 });
  private readonly samples: number[] = [];
  private readonly durations: number[] = [];

  get sampledUs(): number {
    return sum(this.durations);
  }

  add({ nodes, samples }: Sampled): void {
    const own: Node[] = [];
    for (const { parent, frame } of nodes) {
      const above = own[parent] ?? this.root;
      own.push(getOrAdd(above.children, keyOf(frame), () => this.newNode(frame, above)));
    }
    for (const [at, us] of samples) {
      own[at].hitCount++;
      own[at].selfUs += us;
      this.samples.push(own[at].id);
      this.durations.push(us);
    }
  }

  /** Most time in itself first. A function that calls itself counts once in its total. */
  functions(): FunctionTime[] {
    const times = new Map<string, FunctionTime>();
    for (const node of this.nodes.filter(({ hitCount }) => hitCount > 0)) {
      const stack = new Set<FunctionTime>();
      for (let own = node; own.parent; own = own.parent) {
        const frame = own.callFrame;
        stack.add(getOrAdd(times, keyOf(frame), () => ({ frame, selfUs: 0, totalUs: 0 })));
      }
      [...stack][0].selfUs += node.selfUs;
      for (const time of stack) time.totalUs += node.selfUs;
    }
    return [...times.values()].sort((a, b) => b.selfUs - a.selfUs);
  }

  /** As V8 writes a `.cpuprofile`, with the samples end to end. */
  asCpuProfile(): object {
    const nodes = this.nodes.map(({ id, callFrame, hitCount, children }) => ({
      ...{ id, callFrame, hitCount },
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
