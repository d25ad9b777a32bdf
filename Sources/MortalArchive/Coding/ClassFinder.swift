/// Decides which class of the program an archived object becomes.
///
/// The candidates are the classes that the property can hold, so a file cannot choose any other.
final class ClassFinder {
  struct Match {
    let layout: Layout
    /// Whether the class stands in for one that the program does not have.
    var isFallback = false
  }

  private static let archivableClasses = LoadedTypes.classes.filter {
    $0 is any _ArchivableClass.Type
  }

  private let allowed: [AnyClass]
  private let catalog: Catalog

  init(allowed: [AnyClass], catalog: Catalog) {
    self.allowed = allowed
    self.catalog = catalog
  }

  /// Returns `nil` if the program has the class, but the property cannot hold it.
  ///
  /// - Parameter includesCoding: Whether classes that are only `NSCoding` are candidates too.
  func find(
    _ archived: ArchivedValue, declared: Layout?, as expected: Any.Type,
    includesCoding: Bool = false, _ accepts: (AnyClass) -> Bool
  ) throws(ArchiveError) -> Match? {
    let name = archived.className ?? ""
    if let declared, declared.name == name { return Match(layout: declared) }

    let all = layouts(forName: name, expected: expected, includesCoding: includesCoding)
    func isAccepted(_ layout: Layout) -> Bool { (layout.type as? AnyClass).map(accepts) == true }
    // A class that has moved over takes the place of the `NSCoding` class that it was.
    let hasMovedOver = catalog.classLayouts.contains { isAccepted($0) && $0.isGivenName(name) }
    let candidates = all.filter { isAccepted($0) && !(hasMovedOver && $0.kind == .coding) }
    let tests: [(Layout) -> Bool] = [
      { $0.name == name }, { $0.givenNames.contains(name) }, { $0.isNameInAnyModule(name) },
    ]
    for test in tests {
      if let layout = try only(candidates.filter(test), for: name) {
        return Match(layout: try linked(layout))
      }
    }
    if all.contains(where: { $0.isNameInAnyModule(name) }) { return nil }
    let fallbacks = fallbacks(
      for: archived, among: candidates, isExistential: declared == nil && !includesCoding)
    if let layout = try only(fallbacks, for: name) {
      return Match(layout: try linked(layout), isFallback: true)
    }
    throw ArchiveError(
      .unknownClass,
      "expected \(expected), found the unknown class '\(name.prefix(200))'. If it was renamed or "
        + "nested in another type, add @Archivable(formerly:); if it is a generic subclass or Foundation's, pass "
        + "it in allowing:; if it is newer, mark a class @ArchiveFallback")
  }

  /// The layouts, not yet linked, of every class that an archive could name.
  private func layouts(forName name: String, expected: Any.Type, includesCoding: Bool) -> [Layout] {
    let known = ([expected] + catalog.classLayouts.map(\.type)).compactMap { $0 as? AnyClass }
    let named = [LoadedTypes.topLevelClass(named: name)].compactMap { $0 }
    var listed = allowed + known + Self.archivableClasses
    listed += named.filter { !CodingClass.isFoundations($0) }
    let renamed: AnyClass? = includesCoding ? CodingClass.registered(as: name) : nil
    if includesCoding { listed += CodingClass.findable + [renamed].compactMap { $0 } }
    var seen = Set<ObjectIdentifier>()
    let classes = listed.filter { seen.insert(ObjectIdentifier($0)).inserted }
    return classes.compactMap { type in
      guard type is any _ArchivableClass.Type else {
        guard includesCoding else { return nil }
        return CodingClass.layout(of: type, formerName: type == renamed ? name : nil)
      }
      let layout = (try? Catalog.schema(of: type))?.layouts.last
      return layout?.type == type ? layout : nil
    }
  }

  /// The fallback classes that are closest to the archived object's class.
  private func fallbacks(
    for archived: ArchivedValue, among candidates: [Layout], isExistential: Bool
  ) -> [Layout] {
    let fallbacks = candidates.filter(\.isFallback)
    guard !fallbacks.isEmpty else { return [] }
    let ancestors = archived.classDescription?.names.dropFirst().prefix(100) ?? []
    for name in ancestors {
      guard let ancestor = candidates.first(where: { $0.isNameInAnyModule(name) }) else { continue }
      if ancestor.isFallback { return [ancestor] }
      let siblings = fallbacks.filter { $0.levels.dropLast().last?.type == ancestor.type }
      if !siblings.isEmpty { return siblings }
    }
    // The classes of an existential need not have a superclass in common.
    return isExistential ? fallbacks : []
  }

  /// The one match, or the one among several that the caller has listed.
  private func only(_ matches: [Layout], for name: String) throws(ArchiveError) -> Layout? {
    guard matches.count > 1 else { return matches.first }
    let listed = matches.filter { match in allowed.contains { $0 == match.type } }
    if listed.count == 1 { return listed[0] }
    let names = matches.map { TypeName.qualified($0.type) }.sorted().joined(separator: " or ")
    throw ArchiveError(
      .unknownClass, "'\(name)' could be \(names); pass only the right one in allowing:")
  }

  private func linked(_ layout: Layout) throws(ArchiveError) -> Layout {
    guard layout.kind == .object, let type = layout.type as? AnyClass else { return layout }
    return try catalog.linkedLayout(of: type)
  }
}
