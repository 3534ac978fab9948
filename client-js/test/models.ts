// The AI SDK's mock model, with scripted answers. The tests run on versions 6 and 7 of the SDK.
import { APICallError } from "ai";
import * as mocks from "ai/test";

const Mock = mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3;
const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

export interface Step {
  text?: string;
  call?: [tool: string, input: object];
  /** It refuses the call in a way that the SDK retries, or fails or stalls after its text. */
  fault?: "busy" | "error" | "stall";
}

export function scripted(...steps: Step[]) {
  function next() {
    const { text, call, fault } = steps.shift() ?? {};
    if (fault === "busy") {
      const responseHeaders = { "retry-after-ms": "1" };
      const request = { url: "", requestBodyValues: {}, isRetryable: true, responseHeaders };
      throw new APICallError({ message: "busy", ...request });
    }
    const toolCallId = `call-${steps.length}`;
    const calls = call
      ? [
          {
            type: "tool-call" as const,
            toolCallId,
            toolName: call[0],
            input: JSON.stringify(call[1]),
          },
        ]
      : [];
    const finishReason = { unified: call ? "tool-calls" : "stop", raw: undefined } as const;
    return { text, calls, fault, finishReason };
  }

  return new Mock({
    async doGenerate() {
      const { text, calls, finishReason } = next();
      const content = [...(text ? [{ type: "text" as const, text }] : []), ...calls];
      return { content, finishReason, usage, warnings: [] };
    },
    async doStream({ abortSignal }) {
      const { text = "", calls, fault, finishReason } = next();
      const stream = new ReadableStream({
        start(controller) {
          const send = (part: object) => controller.enqueue(part);
          send({ type: "text-start", id: "t" });
          for (const delta of text.split(/(?= )/)) send({ type: "text-delta", id: "t", delta });
          if (fault === "stall") {
            abortSignal?.addEventListener("abort", () => controller.error(abortSignal.reason));
            return;
          }
          send({ type: "text-end", id: "t" });
          calls.forEach(send);
          if (fault) send({ type: "error", error: new Error("the model broke") });
          send({ type: "finish", finishReason, usage });
          controller.close();
        },
      });
      return { stream };
    },
  });
}
