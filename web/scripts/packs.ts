// Keeps a person's own packs between visits.

const STORE = "packs";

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
