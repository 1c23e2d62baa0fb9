/** Fills each `{{name}}` once, so that a value which looks like a placeholder stays as it is. */
export function fill(template: string, values: Record<string, string | number>): string {
  return template
    .replace(/\{\{(\w+)\}\}(\n\n)?/g, (_, name: string, gap = "") =>
      values[name] === "" ? "" : `${values[name]}${gap}`,
    )
    .trim();
}

export function section(title: string, body: string): string {
  return body === "" ? "" : `# ${title}\n${body}`;
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
