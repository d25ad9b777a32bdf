import Foundation
import MortalSystem

/// Reads Xcode projects and `Info.plist` files, which are both property lists.
enum BuildFactsReader {
  private static let sizeLimit = 256 << 20

  static func facts(projects: [String], propertyLists: [String]) -> BuildFacts {
    var facts = BuildFacts()
    for path in projects {
      do {
        facts.projects.append(try project(at: path))
      } catch {
        facts.failures.append((path, error.description))
      }
    }
    // They matter only for telling which nibs of a project are loaded.
    for path in facts.projects.isEmpty ? [] : propertyLists {
      do {
        facts.texts.formUnion(texts(in: try propertyList(at: path)))
      } catch {
        facts.failures.append((path, error.description))
      }
    }
    return facts
  }

  /// - Parameter path: The path of an `.xcodeproj`.
  static func project(at path: String) throws(CheckError) -> XcodeProject {
    let document = try propertyList(at: path + "/project.pbxproj") as? [String: Any]
    let folder = AbsolutePath(path, from: FileSystem.workingDirectory).parent
    guard let objects = document?["objects"] as? [String: Any],
      let root = document?["rootObject"] as? String,
      let project = XcodeObjects(objects).project(root, in: folder)
    else { throw CheckError("its project.pbxproj describes no project") }
    return project
  }

  private static func propertyList(at path: String) throws(CheckError) -> Any {
    let bytes: [UInt8]
    do {
      let status = try FileSystem.status(of: path)
      guard status.kind == .file, status.size <= sizeLimit else {
        throw CheckError("it is no regular file of up to \(sizeLimit >> 20) MB")
      }
      bytes = try WholeFile.read(path)
    } catch {
      throw CheckError("\(error)")
    }
    guard let list = try? PropertyListSerialization.propertyList(from: Data(bytes), format: nil)
    else { throw CheckError("it is not a valid property list") }
    return list
  }

  private static func texts(in list: Any) -> [Name] {
    var texts: [Name] = []
    var pending = [list]
    while let value = pending.popLast() {
      if let text = value as? String {
        texts.append(Name(text))
      } else if let elements = value as? [Any] {
        pending += elements
      } else if let entries = value as? [String: Any] {
        pending += entries.values
      }
    }
    return texts
  }
}
