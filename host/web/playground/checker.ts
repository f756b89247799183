import { MAX_SIZE, type Session, size } from "./session.js";
import type { Answer } from "./worker.js";

const DEADLINE_SECONDS = 30;
/** An outdated check of more characters than this takes longer than starting a new worker. */
const WORTH_ENDING = 200_000;

// A worker from a blob is bound by the page's Content-Security-Policy. One from a file would not be.
const WORKER = URL.createObjectURL(
  new Blob([`import ${JSON.stringify(new URL("worker.js", import.meta.url))};`], { type: "text/javascript" }),
);

/** Runs one check at a time in a worker, which it ends if a check is stuck. */
export class Checker {
  #worker: Worker | undefined;
  #running: { size: number; deadline: ReturnType<typeof setTimeout> } | undefined;
  #waiting: Session | undefined;

  /** `show` gets the answer for the latest session only. */
  constructor(private readonly show: (answer: Answer) => void) {}

  submit(session: Session): void {
    this.#waiting = session;
    if (!this.#running) this.#startWaiting();
    else if (this.#running.size > WORTH_ENDING) this.#abandon("it was outdated");
  }

  #startWaiting(): void {
    const session = this.#waiting as Session;
    this.#waiting = undefined;
    if (size(session) > MAX_SIZE) {
      this.show(
        failure(`this page takes ${MAX_SIZE / 1e6} million characters at most; use \`tidegate check\` for more`),
      );
      return;
    }
    const stuck = () => this.#abandon(`it took more than ${DEADLINE_SECONDS} seconds; \`tidegate check\` is faster`);
    this.#running = { size: size(session), deadline: setTimeout(stuck, DEADLINE_SECONDS * 1000) };
    this.#worker ??= Object.assign(new Worker(WORKER, { type: "module" }), {
      onmessage: ({ data }: MessageEvent<Answer>) => this.#finish(data),
      onerror: (event: ErrorEvent) => {
        event.preventDefault();
        this.#abandon(event.message?.replace(/^(Uncaught )?Error: /, "") ?? "its code could not be downloaded");
      },
    });
    this.#worker.postMessage(session);
  }

  #abandon(reason: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish(failure(reason));
  }

  #finish(answer: Answer): void {
    clearTimeout(this.#running?.deadline);
    this.#running = undefined;
    if (this.#waiting) this.#startWaiting();
    else this.show(answer);
  }
}

function failure(message: string): Answer {
  return { results: [], errors: [{ file: "", message }], errorCount: 1 };
}
