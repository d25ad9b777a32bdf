import Foundation
import MortalSystem

/// The sources of a Git repository as they were at one commit, in a temporary folder.
///
/// It uses an index of its own, so it changes nothing in the repository.
final class EarlierCheckout {
  /// The endings of the paths that a check can read, beside those of sources and nibs.
  private static let otherEndings = [".pbxproj", ".plist"]
  // The modes that `git ls-tree` gives.
  private static let linkMode = "120000"
  private static let submoduleMode = "160000"

  /// The real path of the repository's top.
  private(set) var top = ""
  /// The real path of the copy.
  var folder: String { scratch + "/tree" }

  private let scratch: String
  private let revision: String

  /// - Parameter path: A file or a folder in the repository.
  init(of revision: String, around path: String) throws(CheckError) {
    self.revision = revision
    let temporary = FileSystem.realPath(of: FileManager.default.temporaryDirectory.path)
    scratch = temporary.text + "/mortal-" + UUID().uuidString
    do {
      try FileManager.default.createDirectory(
        atPath: scratch, withIntermediateDirectories: false, attributes: [.posixPermissions: 0o700])
      try FileSystem.makeFolder(folder)
    } catch {
      throw failure("cannot make a folder in '\(temporary.text)'")
    }

    let real = FileSystem.realPath(of: path)
    let isFolder = (try? FileSystem.status(of: path))?.kind == .folder
    top = (isFolder ? real : real.parent).text
    top = String(decoding: try git(["rev-parse", "--show-toplevel"]).dropLast(), as: UTF8.self)
    try checkOut()
  }

  deinit { try? FileManager.default.removeItem(atPath: scratch) }

  /// Where a path of the repository is in the copy, or `nil` if the commit has no such path.
  func copy(of path: String) throws(CheckError) -> String? {
    let real = FileSystem.realPath(of: path)
    guard real.isInside(AbsolutePath(top)) else {
      throw failure("'\(path)' is not in the repository at '\(top)'")
    }
    let copy = AbsolutePath(real.relative(to: AbsolutePath(top)), from: AbsolutePath(folder)).text
    return (try? FileSystem.status(of: copy)) == nil ? nil : copy
  }

  private func checkOut() throws(CheckError) {
    let query = ["rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"]
    guard let found = try? git(query) else {
      throw failure("the repository at '\(top)' has no such commit. A shallow clone must fetch it")
    }
    let commit = String(decoding: found.dropLast(), as: UTF8.self)

    var wanted: [UInt8] = []
    var unversioned: [ArraySlice<UInt8>] = []
    // Each entry is `MODE TYPE HASH`, a tab, and the path.
    for entry in try git(["ls-tree", "-r", "-z", commit]).split(separator: 0) {
      let path = entry.drop { $0 != UInt8(ascii: "\t") }.dropFirst()
      if entry.starts(with: Self.submoduleMode.utf8) {
        unversioned.append(path)
      } else if entry.starts(with: Self.linkMode.utf8) || Self.canBeRead(path) {
        wanted += path + [0]
      }
    }
    let ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    unversioned += try git(ignored).split(separator: 0)

    let index = scratch + "/index"
    _ = try git(["read-tree", commit], index: index)
    _ = try git(
      ["checkout-index", "-z", "--stdin", "--prefix=\(folder)/"], index: index, input: wanted)
    // The commit does not have submodules and generated code, which count as they are today.
    for path in unversioned {
      let name = AbsolutePath(String(decoding: path, as: UTF8.self)).text
      symlink(top + name, folder + name)
    }
  }

  private static func canBeRead(_ path: ArraySlice<UInt8>) -> Bool {
    let text = String(decoding: path, as: UTF8.self)
    let ending = text.split(separator: ".").last.map(String.init) ?? ""
    return Source.Kind(pathExtension: ending) != nil || text.contains(".nib/")
      || otherEndings.contains(where: text.hasSuffix)
  }

  /// Runs `git` in the repository. Its streams are files, which cannot fill up and block it.
  private func git(_ arguments: [String], index: String? = nil, input: [UInt8] = [])
    throws(CheckError) -> [UInt8]
  {
    let process = Process()
    process.executableURL = URL(filePath: "/usr/bin/env")
    process.arguments = ["git", "-C", top] + arguments
    var environment = ProcessInfo.processInfo.environment
    // A hook is given these, with paths that hold only in its own folder.
    environment["GIT_INDEX_FILE"] = index
    environment["GIT_DIR"] = nil
    environment["GIT_WORK_TREE"] = nil
    process.environment = environment
    do {
      process.standardInput = try stream("input", holding: input)
      process.standardOutput = try stream("output")
      process.standardError = try stream("errors")
      try process.run()
      process.waitUntilExit()
      if process.terminationStatus == 0 { return try WholeFile.read(scratch + "/output") }
    } catch {
      throw failure("cannot run git: \(error)")
    }
    let errors = (try? WholeFile.read(scratch + "/errors")) ?? []
    throw failure(String(decoding: errors.prefix { $0 != UInt8(ascii: "\n") }, as: UTF8.self))
  }

  private func stream(_ name: String, holding bytes: [UInt8] = []) throws -> FileHandle {
    let file = URL(filePath: scratch + "/" + name)
    try Data(bytes).write(to: file)
    return try FileHandle(forUpdating: file)
  }

  private func failure(_ reason: String) -> CheckError {
    CheckError("cannot compare with '\(revision)': \(reason)")
  }
}
