// Talking to the explorer's server.

const UNREACHABLE = "The explorer is not answering. Start it again with `nexus explore`.";

async function request(address, options) {
  const response = await fetch(address, options).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (response.ok) return response;
  const text = await response.text();
  const message = parse(text).querySelector("[role=alert]")?.textContent ?? text;
  throw Object.assign(new Error(message), { status: response.status });
}

function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

export async function fetchPage(address) {
  return parse(await (await request(address)).text());
}

// Resolves once the server has the change safely on disk.
export async function post(address, body) {
  await request(address, { method: "POST", body: JSON.stringify(body), keepalive: true });
}
