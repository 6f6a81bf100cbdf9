// Lists the files that were dropped or chosen, without reading them.

export const MEGABYTE = 2 ** 20;
export const MOST_ENTRIES = 20_000;

/** Tools fill these, often with more files than a page could list. */
const TOOL_FOLDERS = [".git", ".terraform", ".terragrunt-cache", "node_modules"];

/** A path that ends in `/` stands for a folder that was not entered. */
export type Entry = { path: string; size: number; isLink?: boolean; read(): Promise<Uint8Array> };

export const isPackFile = (path: string) => /(^|\/)[^./][^/]*\.pack$/.test(path);

/** The path up to the first folder in it that belongs to a tool. */
export function toolFolder(path: string): string | undefined {
  const folders = path.split("/").slice(0, -1);
  const index = folders.findIndex((name) => TOOL_FOLDERS.includes(name) || name === ".yuba");
  return index < 0 ? undefined : folders.slice(0, index + 1).join("/");
}

function entryOf(path: string, file: Blob): Entry {
  const fail = () => Promise.reject(new Error(`${path} cannot be read: it has changed, or is not yours to read`));
  return { path, size: file.size, read: () => file.arrayBuffer().then((bytes) => new Uint8Array(bytes), fail) };
}

/** The picker is emptied, so that the same files can be chosen again. */
export async function listChosen(picker: HTMLInputElement): Promise<Entry[]> {
  const files = [...(picker.files ?? [])];
  picker.value = "";
  return files.map((file) => entryOf(file.webkitRelativePath || file.name, file));
}

async function listDropped(found: FileSystemEntry[]): Promise<Entry[]> {
  const entries: Entry[] = [];
  // The loop also visits what it appends.
  for (const each of found) {
    const path = each.fullPath.slice(1);
    const ask = <T>(request: (resolve: (answer: T) => void, reject: () => void) => void) =>
      new Promise<T>((resolve, reject) => request(resolve, () => reject(new Error(`${path} cannot be read`))));
    if (each.isFile) {
      entries.push(entryOf(path, await ask<File>((yes, no) => (each as FileSystemFileEntry).file(yes, no))));
    } else if (TOOL_FOLDERS.includes(each.name)) {
      entries.push(entryOf(`${path}/`, new Blob()));
    } else {
      const reader = (each as FileSystemDirectoryEntry).createReader();
      for (let more = true; more; ) {
        const batch = await ask<FileSystemEntry[]>((yes, no) => reader.readEntries(yes, no));
        more = batch.length > 0;
        if (found.push(...batch) > MOST_ENTRIES) throw new Error(`there are more than ${MOST_ENTRIES} files`);
      }
    }
  }
  return entries;
}

/** Takes files that are dropped anywhere on the page, except for text that is dropped into the editor. */
export function watchDrops(onDrop: (listing: Promise<Entry[]>) => void) {
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  const take = (event: DragEvent) => {
    const found = [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
    // The editor would paste a plan or a state, secrets and all, into a file that is saved and shared.
    const isText = !found.some((each) => each.isDirectory || /\.(pack|zip|json|tfstate)$|tfplan$/i.test(each.name));
    const isInEditor = event.target instanceof Element && event.target.closest(".cm-editor");
    if (found.length === 0 || (isInEditor && isText)) return;
    event.preventDefault();
    event.stopPropagation();
    onDrop(listDropped(found));
  };
  addEventListener("drop", take, { capture: true });
}
