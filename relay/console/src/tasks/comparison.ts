import type { Schemas } from "../api/types";
import { hunksOf } from "../changes/patch";

export type File = Schemas["ChangedFile"];

export interface ComparedFile {
  path: string;
  /** What each attempt did to it, if anything. */
  versions: (File | undefined)[];
  /** There are several attempts, and every one made the same change. */
  same: boolean;
}

/** Lines up the files that any of the attempts has changed, by path. */
export function compareFiles(attempts: File[][]): ComparedFile[] {
  const byPath = attempts.map((files) => new Map(files.map((file) => [file.path, file])));
  const paths = [...new Set(attempts.flat().map((file) => file.path))].sort();
  return paths.map((path) => {
    const versions = byPath.map((files) => files.get(path));
    const changes = new Set(versions.map(changeOf));
    return { path, versions, same: versions.length > 1 && changes.size === 1 && !changes.has(undefined) };
  });
}

/** A change, if it is known in full. The headers are left out: a new file has others once it is committed. */
function changeOf(file?: File): string | undefined {
  if (!file || file.truncated) return undefined;
  return hunksOf(file.patch) || undefined;
}
