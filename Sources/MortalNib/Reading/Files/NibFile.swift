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
          || start.starts(with: "NIBArchive".utf8)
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
