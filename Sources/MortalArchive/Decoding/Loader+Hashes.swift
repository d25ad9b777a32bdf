extension Loader {
  /// Refuses a set or a dictionary that has fewer members than the file, since some were equal.
  func checkCount(_ count: Int, inFile expected: Int, of members: AnyCodec? = nil)
    throws(ArchiveError)
  {
    guard count < expected else { return }
    if members?.mayFallBack == true, !leftovers.unknownCases.isEmpty {
      throw ArchiveError(
        .mismatch,
        "two members of a set, or two keys, are equal once loaded, since each case that this "
          + "version does not know loads as the @ArchiveFallback case; add the cases, or use an array"
      )
    }
    throw ArchiveError(
      .mismatch,
      "two members of a set, or two keys, are equal once loaded; use an array, or compare them "
        + "by their identity or by archived plain values that differ")
  }

  /// Has the members' hashes checked again, once the graph is connected and after the hooks.
  func watchHashes(of members: some Collection<some Hashable>, in archived: ArchivedValue) {
    guard !members.isEmpty else { return }
    let hashes = members.map(\.hashValue)
    hashChecks.append(
      HashCheck(archived: archived) { members.lazy.map(\.hashValue).elementsEqual(hashes) })
  }

  func verifyHashes(_ checks: some Sequence<HashCheck>) throws(ArchiveError) {
    guard let failed = checks.first(where: { !$0.passes() }) else { return }
    let message =
      "the hashes of this collection's members changed while the model was loaded; make it a var "
      + "of a class, or hash them on their archived plain values or their identity"
    throw table.locating(ArchiveError(.unsupported, message), in: failed.archived)
  }

  /// Mends the collections whose members hash on something that a hook has set.
  func refillChangedSets() throws(ArchiveError) {
    let failed = hashChecks.filter { !$0.passes() }
    try verifyHashes(failed.filter { $0.connection == nil })
    for connection in failed.compactMap(\.connection) {
      guard let archived = archived(connection.field, of: connection.node),
        let owner = nodes[connection.node].instance
      else { continue }
      let field = nodes[connection.node].layout.fields[connection.field]
      do throws(ArchiveError) {
        // A hook that has changed the collection itself has the last word.
        guard try field.holds(archived, in: owner, with: self) else { continue }
        _ = try field.assign(archived, to: owner, with: self)
      } catch {
        throw locating(error, in: connection.node)
      }
    }
  }
}
