/// The entry of `$objects` that an object's `$class` refers to.
///
/// Beside the names it may hold four lists of keys, which other readers pass over.
struct ClassDescription: Hashable, Sendable {
  static let nilKeysKey = "Mortal.nilKeys"
  static let requiredKeysKey = "Mortal.requiredKeys"
  static let renamedKeysKey = "Mortal.renamedKeys"
  static let setterKeysKey = "Mortal.setterKeys"

  struct Rename: Hashable {
    let former: String
    let present: String
  }

  /// The class, and then its superclasses.
  var names: [String]
  /// The keys that `Codable` left out because their values were nil.
  ///
  /// Each struct has this list, even if it is empty, unless version 0.1.0 wrote the file.
  var nilKeys: [String]?
  /// The keys that refer to objects, and without which the value cannot be loaded.
  var requiredKeys: [String] = []
  /// Lets an older program find a value under its new key. The file has each pair in this order.
  var renames: [Rename] = []
  /// The keys whose wrappers look simple, but had a variable that was not the value when saved.
  var setterKeys: [String] = []
}

extension ArchivedValue {
  var classDescription: ClassDescription? {
    guard let archivedClass = classNumber.map({ table.classes[$0] }) else { return nil }
    let list = table.list
    func strings(_ key: String) -> [String]? {
      list.value(for: key, in: archivedClass.index).map {
        list.members[list[$0].memberRange].compactMap(list.string)
      }
    }
    let ancestors = (strings("$classes") ?? []).drop { $0 == archivedClass.name }
    let pairs = strings(ClassDescription.renamedKeysKey) ?? []
    let renames = stride(from: 1, to: pairs.count, by: 2).map {
      ClassDescription.Rename(former: pairs[$0 - 1], present: pairs[$0])
    }
    return ClassDescription(
      names: [archivedClass.name] + ancestors, nilKeys: strings(ClassDescription.nilKeysKey),
      requiredKeys: strings(ClassDescription.requiredKeysKey) ?? [], renames: renames,
      setterKeys: strings(ClassDescription.setterKeysKey) ?? [])
  }
}
