/** A reply that was cut inside a block of code has lost the first fence, so its prose would be taken for code. */
export function withOpeningFence(end: string): string {
  const fences = end.match(/^ *```.*$/gm) ?? [];
  const beginsInCode = end.startsWith("…") && fences.length % 2 === 1 && fences[0]?.trim() === "```";
  return beginsInCode ? "```\n" + end : end;
}
