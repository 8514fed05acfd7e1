// A program in a link: #program= and then its UTF-8 text, compressed by zlib, in base64url with no padding.
// A schedule other than 0 goes in front, as in #schedule=3&program=, where a link that is cut short can't change it.

const MOST_CHARACTERS = 500_000;

const partsOf = (address) => new URLSearchParams(address.hash.slice(1));

export const hasProgram = (address) => partsOf(address).has("program") || partsOf(address).has("schedule");
export const scheduleIn = (address) => Number.parseInt(partsOf(address).get("schedule")) || 0;

// Without the full stop or the bracket that a message may have put after the link.
export const packedIn = (address) => (partsOf(address).get("program") ?? "").replace(/[^\w-]+$/, "");

export async function linkTo(source, schedule) {
  const packed = new Blob([source]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const program = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const address = new URL(location.pathname, location);
  address.hash = new URLSearchParams(schedule ? { schedule, program } : { program });
  return address.href;
}

export async function programIn(address) {
  const base64 = packedIn(address).replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const reader = unpacked.pipeThrough(new TextDecoderStream()).getReader();
  let source = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    source += piece.value;
    if (source.length > MOST_CHARACTERS) throw new RangeError("The program is too long.");
  }
  return source.replace(/\r\n?/g, "\n"); // as an editor would
}
