import MortalFiles

/// The file of an archive, which every error about it names.
package struct ArchiveFile: Sendable {
  private let path: String

  package init(path: String) { self.path = path }

  init(_ url: URL) throws(ArchiveError) {
    guard url.isFileURL else {
      throw ArchiveError(.fileSystem, "'\(url)' is not a file URL; make it with URL(filePath:)")
    }
    path = url.path
  }

  package func reading<Result>(_ interpret: ([UInt8]) throws(ArchiveError) -> Result)
    throws(ArchiveError) -> Result
  {
    try naming { () throws(ArchiveError) in try interpret(read()) }
  }

  func replace(with bytes: [UInt8]) throws(ArchiveError) {
    do {
      try WholeFile.replace(path, with: bytes)
    } catch {
      let cause = error.code == ENOENT ? "its folder does not exist" : "\(error)"
      throw named(ArchiveError(.fileSystem, "cannot save: \(cause). Nothing was changed"))
    }
  }

  func naming<Result>(_ body: () throws(ArchiveError) -> Result) throws(ArchiveError) -> Result {
    do { return try body() } catch { throw named(error) }
  }

  func read() throws(ArchiveError) -> [UInt8] {
    do {
      return try WholeFile.read(path)
    } catch {
      let code: ArchiveError.Code = error.code == ENOENT ? .noSuchFile : .fileSystem
      throw named(ArchiveError(code, "cannot read: \(error)"))
    }
  }

  func named(_ error: ArchiveError) -> ArchiveError {
    var error = error
    error.file = path
    return error
  }
}
