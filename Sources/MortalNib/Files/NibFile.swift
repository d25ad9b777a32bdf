import MortalSystem

/// A file or a folder that holds a nib, and which every error about it names.
struct NibFile {
  /// The largest real storyboards have a few megabytes.
  private static let sizeLimit = 256 << 20

  /// As the user spelled it, since errors repeat it.
  let path: String

  var isFolder: Bool { kind == S_IFDIR }

  /// The folder that holds it.
  var folder: NibFile {
    let folder = WholeFile.folder(of: path)
    return NibFile(path: folder.isEmpty ? "." : folder)
  }

  /// The kind of file, after any links. `FileManager`'s attributes describe a link itself.
  private var kind: mode_t? {
    var status = stat()
    return stat(path, &status) == 0 ? status.st_mode & S_IFMT : nil
  }

  /// The files and folders inside, by name. Pipes and devices are left out, as they may never end.
  func members() throws(NibError) -> [String: NibFile] {
    guard let names = try? FileManager.default.contentsOfDirectory(atPath: path) else {
      throw NibError(.fileSystem, "cannot list the folder").located(in: path)
    }
    let files = names.map { ($0, member($0)) }.filter { [S_IFREG, S_IFDIR].contains($0.1.kind) }
    return Dictionary(files) { first, _ in first }
  }

  func member(_ name: String) -> NibFile {
    NibFile(path: path + (path.hasSuffix("/") ? "" : "/") + name)
  }

  func bytes() throws(NibError) -> [UInt8] {
    do {
      return try WholeFile.read(path, limit: Self.sizeLimit) { start in
        start.mayOpen(with: "<") || start.starts(with: "bplist".utf8)
          || start.starts(with: NIBArchiveReader.signature)
      }
    } catch {
      throw NibError(.fileSystem, "cannot read: \(error)").located(in: path)
    }
  }

  /// Reads a file, or the one that matters in a nib bundle or a compiled storyboard.
  func contents() throws(NibError) -> (contents: NibContents, file: NibFile) {
    let file = isFolder ? try NibBundle.mainFile(in: self) : self
    let bytes = try file.bytes()
    do {
      return (try NibContents(bytes), file)
    } catch {
      throw error.located(in: file.path)
    }
  }

  /// Reads a file or a bundle that has to be a single nib.
  func singleNib() throws(NibError) -> CompiledNib {
    guard case .nib(let compiled) = try contents().contents else {
      throw NibError(.notANib, "expected a nib, found a compiled storyboard").located(in: path)
    }
    return compiled
  }
}

/// Chooses the file to read in a folder that holds several forms of one nib.
enum NibBundle {
  /// The names of the compiled forms, in the order in which the frameworks prefer them.
  private static let compiledNames = ["keyedobjects", "objects", "runtime"]

  /// A compiled storyboard's index, or else the form that the newest system would load.
  ///
  /// The editor's copy is the last resort, unless all that is left is a typedstream.
  static func mainFile(in folder: NibFile) throws(NibError) -> NibFile {
    let files = try folder.members().filter { !$0.value.isFolder }
    if let index = files["Info.plist"] {
      // The folder's name counts only so that a damaged index is reported as such.
      let isNamedAsOne = URL(filePath: folder.path).pathExtension == "storyboardc"
      if try StoryboardIndex(index.bytes()) != nil || isNamedAsOne { return index }
    }

    let compiled = files.keys.compactMap { name in rank(of: name).map { (name: name, rank: $0) } }
    let bestFirst = compiled.sorted {
      $0.rank == $1.rank ? $0.name < $1.name : $1.rank.lexicographicallyPrecedes($0.rank)
    }
    let names = bestFirst.map(\.name) + ["designable.nib", "designable.storyboard"]
    let candidates = names.compactMap { files[$0] }
    for file in candidates where !CompiledNib.isTypedStream(try file.bytes()) { return file }
    if let file = candidates.first { return file }
    throw NibError(
      .notANib,
      "this folder is neither a nib bundle nor a compiled storyboard; give one xib, storyboard or nib"
    ).located(in: folder.path)
  }

  /// Higher for a better form. The system's version may follow, as in `objects-11.0+.nib`.
  private static func rank(of name: String) -> [Int]? {
    guard name.hasSuffix(".nib"),
      let form = compiledNames.firstIndex(of: String(name.prefix(while: \.isLetter)))
    else { return nil }
    return [-form] + name.split { !$0.isNumber }.compactMap { Int($0) }
  }
}
