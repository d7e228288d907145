// Asks the arena on behalf of the workshop's page.

import { embedded } from "../dom.js";
import { _ } from "../words.js";

const ANSWER_MS = 20_000;
const { account, slug } = embedded("workshop");
const { dataset } = document.querySelector(".workshop");
const token = document.querySelector("[name=csrf_token]");

// Its `kind` is "refused", "logged-out", or "unreachable" if the same request may succeed later.
export class RequestError extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

export const address = (path) => `${dataset.address}/${path}?${new URLSearchParams({ contest: slug })}`;

async function send(url, options = {}) {
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(ANSWER_MS) });
    return { status: response.status, answer: await response.json() };
  } catch {
    throw new RequestError("unreachable", _("the arena cannot be reached: try again"));
  }
}

function checked({ status, answer }) {
  if (status < 300) return answer;
  if (status === 401) throw new RequestError("logged-out", _("you are logged out"));
  throw new RequestError(status === 429 || status >= 500 ? "unreachable" : "refused", answer.error);
}

export const get = async (url) => checked(await send(url));

export async function post(path, fields) {
  const filled = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  const attempt = () => send(address(path), { method: "POST", body: new URLSearchParams([...filled, ["csrf_token", token.value]]) });
  const first = await attempt();
  if (!first.answer.expired && first.status !== 401) return checked(first);
  // The login has ended. Its successor will do, unless it is somebody else's.
  const login = await get(address("login"));
  if (login.account !== account) return checked({ status: 401 });
  token.value = login.csrf_token;
  return checked(await attempt());
}

// The server's templates have escaped all that users wrote.
export const nodesOf = (html) => [...new DOMParser().parseFromString(html, "text/html").body.childNodes];
