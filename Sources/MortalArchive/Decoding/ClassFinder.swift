/// Decides which class of the program an archived object becomes.
///
/// The candidates are the classes that the property can hold, so a file cannot choose any other.
final class ClassFinder {
  private let allowed: [AnyClass]
  private let catalog: Catalog

  init(allowed: [AnyClass], catalog: Catalog) { (self.allowed, self.catalog) = (allowed, catalog) }

  /// Returns `nil` if the program has the class, but the property cannot hold it.
  func find(
    _ archived: ArchivedValue, declared: Layout?, as expected: Any.Type,
    _ accepts: (AnyClass) -> Bool
  ) throws(ArchiveError) -> AnyClass? {
    let name = archived.className ?? ""
    if let declared, declared.name == name { return declared.type as? AnyClass }

    var seen = Set<ObjectIdentifier>()
    let all = (allowed + catalog.knownClasses + LoadedClasses.archivable(named: name))
      .filter { seen.insert(ObjectIdentifier($0)).inserted }
    let candidates = all.filter(accepts).compactMap { type in
      (try? Catalog.schema(of: type))?.layouts.last.flatMap { $0.type == type ? $0 : nil }
    }
    let simpleName = TypeName.simple(name)
    // The last test lets a class move to another module, or come from Objective-C.
    let tests: [(Layout) -> Bool] = [
      { $0.name == name }, { $0.formerNames.contains(name) },
      { ([$0.name] + $0.formerNames).map(TypeName.simple).contains(simpleName) },
    ]
    for test in tests {
      let matches = candidates.filter(test)
      if let only = matches.first, matches.count == 1 { return only.type as? AnyClass }
      if let listed = matches.first(where: { match in allowed.contains { $0 == match.type } }) {
        return listed.type as? AnyClass
      }
      guard matches.isEmpty else {
        let names = matches.map { TypeName.qualified($0.type) }.sorted().joined(separator: " or ")
        throw ArchiveError(
          .unknownClass, "'\(name)' could be \(names); pass the right one in allowing:")
      }
    }
    if all.contains(where: { !accepts($0) && TypeName.simple(TypeName.qualified($0)) == simpleName }
    ) {
      return nil
    }
    throw ArchiveError(
      .unknownClass,
      "expected \(expected), found the unknown class '\(name.prefix(200))'. If it was renamed, add "
        + "@Archivable(formerly:); if it is a generic subclass, pass it in allowing:")
  }
}
