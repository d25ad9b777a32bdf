import MortalArchive

/// The `Info.plist` of a compiled storyboard, which says what nib each scene is in.
struct StoryboardIndex {
  let platform: Nib.Platform
  /// Sorted by identifier.
  let scenes: [(identifier: String, nibName: String)]
  let entryPoint: String?

  init?(_ bytes: [UInt8]) {
    guard let list = try? PlainPropertyList(bytes: bytes) else { return nil }
    for (prefix, platform) in [("UI", Nib.Platform.iOS), ("NS", .macOS)] {
      guard let names = list.strings(for: prefix + "ViewControllerIdentifiersToNibNames") else {
        continue
      }
      self.platform = platform
      // A longer name is no file's, and would only be repeated in warnings.
      scenes = names.filter { $0.key.utf8.count + $0.value.utf8.count <= NibBuilder.longestName }
        .sorted { $0.key < $1.key }.map { ($0.key, $0.value) }
      entryPoint = list.string(for: prefix + "StoryboardDesignatedEntryPointIdentifier")
      return
    }
    return nil
  }
}
