/// The table of objects in a `project.pbxproj`, which refer to each other by their ids.
struct XcodeObjects {
  private struct Object {
    let fields: [String: Any]

    func text(_ key: String) -> String? { fields[key] as? String }
    func list(_ key: String) -> [String] { fields[key] as? [String] ?? [] }
  }

  private let table: [String: Any]

  init(_ table: [String: Any]) { self.table = table }

  private subscript(id: String?) -> Object? {
    (id.flatMap { table[$0] } as? [String: Any]).map(Object.init)
  }

  private func objects(_ key: String, of object: Object) -> [Object] {
    object.list(key).compactMap { self[$0] }
  }

  /// - Parameter folder: The folder that the `.xcodeproj` lies in.
  func project(_ id: String, in folder: AbsolutePath) -> XcodeProject? {
    guard let root = self[id], let mainGroup = root.text("mainGroup") else { return nil }
    let sourceRoot = AbsolutePath(root.text("projectDirPath") ?? "", from: folder)
    let paths = paths(under: mainGroup, sourceRoot: sourceRoot)

    var project = XcodeProject(folder: folder)
    var targets: [String: XcodeProject.Target] = [:]
    let targetIDs = root.list("targets")
    for id in targetIDs { targets[id] = self[id].map { target($0, paths: paths) } }
    for (id, path) in paths {
      guard let item = self[id] else { continue }
      addExceptions(of: item, at: path, to: &targets)
      let isPackage = item.text("lastKnownFileType") == "wrapper"
      if isPackage || path.text.hasSuffix(".h") { project.otherPaths.append(path) }
      if path.text.hasSuffix("Info.plist") { project.propertyLists.append(path) }
    }
    let packages = objects("packageReferences", of: root).compactMap { $0.text("relativePath") }
    project.otherPaths += packages.map { AbsolutePath($0, from: sourceRoot) }
    project.targets = targetIDs.compactMap { targets[$0] }
    project.texts = Set(([root] + objects("targets", of: root)).flatMap(nibNames))
    return project
  }

  /// The path of each file and group. What lies in an SDK or among the build's products has none.
  private func paths(under mainGroup: String, sourceRoot: AbsolutePath) -> [String: AbsolutePath] {
    var paths: [String: AbsolutePath] = [:]
    var pending = [(id: mainGroup, parent: sourceRoot)]
    while let (id, parent) = pending.popLast() {
      guard paths[id] == nil, let item = self[id] else { continue }
      let base: AbsolutePath
      switch item.text("sourceTree") {
      case "<group>", "<absolute>", nil: base = parent
      case "SOURCE_ROOT": base = sourceRoot
      default: continue
      }
      let path = AbsolutePath(item.text("path") ?? "", from: base)
      paths[id] = path
      pending += item.list("children").map { ($0, path) }
    }
    return paths
  }

  private func target(_ object: Object, paths: [String: AbsolutePath]) -> XcodeProject.Target {
    var target = XcodeProject.Target()
    let productType = object.text("productType") ?? ""
    target.isTest = productType.hasSuffix("-test") || productType.hasSuffix("-testing")
    target.folders = object.list("fileSystemSynchronizedGroups").compactMap { paths[$0] }
    let buildFiles = objects("buildPhases", of: object).flatMap { objects("files", of: $0) }
    for id in buildFiles.compactMap({ $0.text("fileRef") }) {
      // A localised nib is a group, with a file for each language.
      let variants = self[id]?.list("children") ?? []
      target.files.formUnion((variants.isEmpty ? [id] : variants).compactMap { paths[$0] })
    }
    return target
  }

  /// An exception takes a file out of a target that has its folder, and puts it into any other.
  private func addExceptions(
    of group: Object, at folder: AbsolutePath, to targets: inout [String: XcodeProject.Target]
  ) {
    for exceptions in objects("exceptions", of: group) {
      guard let id = exceptions.text("target") else { continue }
      let files = exceptions.list("membershipExceptions").map { file(listedAs: $0, in: folder) }
      if targets[id]?.folders.contains(folder) == true {
        targets[id]?.exceptions.formUnion(files)
      } else {
        targets[id]?.files.formUnion(files)
      }
    }
  }

  /// `/Localized/Views/Main.storyboard` stands for `Views/Base.lproj/Main.storyboard`.
  private func file(listedAs entry: String, in folder: AbsolutePath) -> AbsolutePath {
    let marker = "/Localized"
    guard entry.hasPrefix(marker) else { return AbsolutePath(entry, from: folder) }
    let rest = entry.dropFirst(marker.count).drop { "/: ".contains($0) }
    let path = AbsolutePath(String(rest), from: folder)
    return AbsolutePath("Base.lproj/" + (path.components.last ?? ""), from: path.parent)
  }

  /// The values of settings such as `INFOPLIST_KEY_UIMainStoryboardFile`.
  private func nibNames(of object: Object) -> [Name] {
    guard let list = self[object.text("buildConfigurationList")] else { return [] }
    return objects("buildConfigurations", of: list).flatMap { configuration in
      let settings = configuration.fields["buildSettings"] as? [String: Any] ?? [:]
      let keys = settings.filter { $0.key.hasPrefix("INFOPLIST_KEY_") }
      return keys.values.compactMap { ($0 as? String).map { Name($0) } }
    }
  }
}
