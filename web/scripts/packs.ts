// What the page needs of the browser for a person's own packs: reading dropped or chosen files, and keeping them.

const MOST_MEGABYTES = 64;
const MOST_ENTRIES = 20_000;
const STORE = "packs";

type NamedFile = [path: string, file: File];
type Contents = [path: string, bytes: Uint8Array][];

const isPackFile = (name: string) => name.endsWith(".pack") && !name.startsWith(".");

async function read(files: NamedFile[]): Promise<Contents> {
  const wanted = files.filter(([, file]) => isPackFile(file.name));
  if (wanted.reduce((sum, [, file]) => sum + file.size, 0) > MOST_MEGABYTES * 2 ** 20) {
    throw new Error(`they come to more than ${MOST_MEGABYTES} MB`);
  }
  return Promise.all(wanted.map(async ([path, file]) => [path, new Uint8Array(await file.arrayBuffer())]));
}

/** The pack files that a file picker holds. It is emptied, so that the same ones can be chosen again. */
export function readChosen(picker: HTMLInputElement): Promise<Contents> {
  const files = [...(picker.files ?? [])];
  picker.value = "";
  return read(files.map((file) => [file.webkitRelativePath || file.name, file]));
}

async function readEntries(entries: FileSystemEntry[]): Promise<Contents> {
  const files: NamedFile[] = [];
  // The loop also visits what it appends.
  for (const entry of entries) {
    if (entry.isDirectory) {
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      for (let more = true; more; ) {
        const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
        more = batch.length > 0;
        if (entries.push(...batch) > MOST_ENTRIES) throw new Error(`there are more than ${MOST_ENTRIES} of them`);
      }
    } else if (isPackFile(entry.name)) {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      files.push([entry.fullPath.slice(1), file]);
    }
  }
  return read(files);
}

/** Takes files that are dropped anywhere on the page, except for text that is dropped into the editor. */
export function watchDrops(onDrop: (contents: Promise<Contents>) => void) {
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  const take = (event: DragEvent) => {
    const entries = [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
    const isPack = entries.some((entry) => entry.isDirectory || isPackFile(entry.name));
    const isInEditor = event.target instanceof Element && event.target.closest(".cm-editor");
    if (entries.length === 0 || (isInEditor && !isPack)) return;
    event.preventDefault();
    event.stopPropagation();
    onDrop(readEntries(entries));
  };
  addEventListener("drop", take, { capture: true });
}

/** Packs are too large for local storage, where they would crowd out the person's work. */
function transact<T>(mode: IDBTransactionMode, ask: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("yuba", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      try {
        const transaction = opening.result.transaction(STORE, mode);
        const request = ask(transaction.objectStore(STORE));
        transaction.oncomplete = () => resolve(request.result);
        transaction.onabort = () => reject(transaction.error);
      } catch (error) {
        reject(error);
      } finally {
        opening.result.close();
      }
    };
  });
}

export const loadPacks = () => transact<unknown[]>("readonly", (store) => store.getAll());
export const savePack = (name: string, pack: unknown) => transact("readwrite", (store) => store.put(pack, name));
export const deletePack = (name: string) => transact("readwrite", (store) => store.delete(name));
