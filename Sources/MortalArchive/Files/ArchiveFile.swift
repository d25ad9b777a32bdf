import MortalSystem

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

  /// The one name of the file, whichever links and relative paths lead there.
  var canonicalPath: String { WholeFile.canonicalPath(of: path) }

  /// - Parameter mayReplace: Decides from the present contents, if there are any, whether to go on.
  func replace(with bytes: [UInt8], if mayReplace: (([UInt8]) -> Bool)? = nil) throws(ArchiveError)
  {
    let isReplaced: Bool
    do {
      isReplaced = try WholeFile.replace(path, with: bytes, if: mayReplace)
    } catch {
      let cause = error.code == ENOENT ? "its folder does not exist" : "\(error)"
      throw named(ArchiveError(.fileSystem, "cannot save: \(cause). Nothing was changed"))
    }
    guard isReplaced else {
      let message =
        "another process has changed the file since this store last read or wrote it. Nothing was "
        + "changed; load it again, or save with overwritingChanges: true"
      throw named(ArchiveError(.conflict, message))
    }
  }

  func naming<Result>(_ body: () throws(ArchiveError) -> Result) throws(ArchiveError) -> Result {
    do { return try body() } catch { throw named(error) }
  }

  func read() throws(ArchiveError) -> [UInt8] {
    do {
      return try WholeFile.read(path, limit: Int(Int32.max)) { start in
        start.starts(with: "bplist".utf8) || start.mayOpen(with: "<")
      }
    } catch {
      let code: ArchiveError.Code =
        switch error {
        case .tooLarge: .tooLarge
        case .system(let cause): cause.code == ENOENT ? .noSuchFile : .fileSystem
        }
      throw named(ArchiveError(code, "cannot read: \(error)"))
    }
  }

  func named(_ error: ArchiveError) -> ArchiveError {
    var error = error
    error.file = path
    return error
  }
}
