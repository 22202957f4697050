//! The files that the user chooses or drops. They stay in the browser.

use wasm_bindgen::{JsCast, JsValue};
use web_sys::js_sys::{Array, ArrayBuffer, Promise, Uint8Array};
use web_sys::{
    DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
};

use crate::dom::settle;

/// What the user handed over. A browser lets it be taken only during the event.
pub struct Offer {
    files: Vec<File>,
    folders: Vec<FileSystemEntry>,
}

/// One file of an [`Offer`].
pub struct LocalFile {
    /// From the top of what was offered, with a slash before each part.
    path: String,
    file: File,
}

impl Offer {
    pub fn chosen(list: Option<FileList>) -> Self {
        let files = list.iter().flat_map(|list| (0..list.length()).filter_map(|at| list.get(at)));
        Self { files: files.collect(), folders: Vec::new() }
    }

    pub fn dropped(transfer: &DataTransfer) -> Self {
        let (items, mut offer) = (transfer.items(), Self::chosen(None));
        for item in (0..items.length()).filter_map(|at| items.get(at)) {
            match item.webkit_get_as_entry() {
                Ok(Some(entry)) if entry.is_directory() => offer.folders.push(entry),
                _ => offer.files.extend(item.get_as_file().ok().flatten()),
            }
        }
        offer
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.folders.is_empty()
    }

    /// Every file, with those inside folders.
    pub async fn files(self) -> Result<Vec<LocalFile>, String> {
        let at_top = |file: File| LocalFile { path: format!("/{}", file.name()), file };
        let mut files: Vec<_> = self.files.into_iter().map(at_top).collect();
        let mut entries = self.folders;
        while let Some(entry) = entries.pop() {
            if entry.is_directory() {
                entries.extend(entries_of(entry.unchecked_ref()).await?);
            } else {
                let entry: FileSystemFileEntry = entry.unchecked_into();
                let file = Promise::new(&mut |give, fail| {
                    entry.file_with_callback_and_callback(&give, &fail);
                });
                files.push(LocalFile { path: entry.full_path(), file: settle(file).await? });
            }
        }
        Ok(files)
    }
}

async fn entries_of(folder: &FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, String> {
    let (reader, mut entries) = (folder.create_reader(), Vec::new());
    // A reader gives a few at a time, and then none.
    loop {
        let some = Promise::new(&mut |give, fail| {
            if let Err(thrown) = reader.read_entries_with_callback_and_callback(&give, &fail) {
                _ = fail.call1(&reader, &thrown);
            }
        });
        let some: Array = settle(some).await?;
        if some.length() == 0 {
            return Ok(entries);
        }
        entries.extend(some.iter().map(JsCast::unchecked_into));
    }
}

impl LocalFile {
    pub fn name(&self) -> String {
        self.file.name()
    }

    /// A capture can have any name, so it is known by how it starts. With neither among `files`, the
    /// first is taken for one of them, whose reader then says what is wrong with it.
    pub async fn model_and_capture(files: &[Self]) -> (Option<&Self>, Option<&Self>) {
        let model = files.iter().find(|file| file.has_ending(&[".glb", ".gltf"]));
        for file in files.iter().filter(|file| !file.has_ending(&[".glb", ".gltf"])) {
            if file.start().await.is_some_and(|start| start.contains("\"claykiln-capture\"")) {
                return (model, Some(file));
            }
        }
        match model.or(files.first()) {
            Some(file) if file.has_ending(&[".json"]) => (None, Some(file)),
            file => (file, None),
        }
    }

    async fn start(&self) -> Option<String> {
        const BYTES: i32 = 256;
        let start = self.file.slice_with_i32_and_i32(0, BYTES).ok()?;
        settle::<JsValue>(start.text()).await.ok()?.as_string()
    }

    fn has_ending(&self, endings: &[&str]) -> bool {
        let path = self.path.to_lowercase();
        endings.iter().any(|ending| path.ends_with(ending))
    }

    pub async fn read(&self) -> Result<Vec<u8>, String> {
        if self.file.size() > super::MAX_BYTES as f64 {
            return Err(super::TOO_LARGE.into());
        }
        let buffer: ArrayBuffer = settle(self.file.array_buffer()).await?;
        Ok(Uint8Array::new(&buffer).to_vec())
    }

    /// The one of `files` that this file calls `name`. A file picker loses the folders, so the last
    /// part of the name is enough.
    pub fn neighbour<'a>(&self, name: &str, files: &'a [Self]) -> Option<&'a Self> {
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let (path, last_part) = (format!("{folder}/{name}"), name.rsplit('/').next()?);
        let exact = files.iter().find(|file| file.path == path);
        exact.or_else(|| files.iter().find(|file| file.name() == last_part))
    }
}
