// The planner counts UTF-8 bytes in a text with its own line endings. CodeMirror counts UTF-16 units.

/** CodeMirror keeps every line ending as one character. */
export function normalised(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export function toUnits(text: string, bytes: number): number {
  const prefix = new TextEncoder().encode(text).subarray(0, bytes);
  return normalised(new TextDecoder("utf-8", { ignoreBOM: true }).decode(prefix)).length;
}

export function toBytes(text: string, units: number): number {
  let end = 0;
  for (let counted = 0; counted < units; counted++) end += text.startsWith("\r\n", end) ? 2 : 1;
  return new TextEncoder().encode(text.slice(0, end)).length;
}
