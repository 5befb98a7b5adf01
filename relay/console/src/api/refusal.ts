/** The code of a request that was turned away because there are too many. */
export const THROTTLED = "throttled";

const TOO_MANY = "Commander is getting too many requests. Try again in a moment";

interface Problem {
  detail?: string;
  code?: string;
  /** All that API Gateway says, where it answers for itself. */
  message?: string;
}

/** What to tell the user of a reply that is no success. A gateway's or a proxy's is not a problem document. */
export function explainRefusal(status: number, problem: Problem): { message: string; code?: string } {
  if (problem.detail) return { message: problem.detail, code: problem.code };
  if (status === 429) return { message: TOO_MANY, code: THROTTLED };
  // API Gateway answers so when every instance of the function is busy, and does not tell that from a failure.
  if (status === 500 && problem.message)
    return { message: "The API is getting too many requests, or could not be started. Try again in a moment" };
  return { message: `the server answered ${status}. Try again in a moment` };
}

/** What to tell the user when a request gets no reply that the page may read. */
export function explainSilence(url: string, pageOrigin: string): string {
  const { origin, host } = new URL(url);
  if (origin === pageOrigin)
    return "Commander is not answering. Check your connection, or start it with `commander up`";
  // A browser hides the refusal of a preflight request, whatever its headers.
  return `The API at ${host} is not answering, or is getting too many requests. Check your connection, and try again`;
}

/** Whether asking again a little later may help. */
export const isTemporary = (status: number) => status === 0 || status === 429 || status >= 500;
