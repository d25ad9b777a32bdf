import Foundation
import MortalArchive
import TestSupport
import Testing

/// What an older version carries stays with its own value, or the save is refused.
@Suite struct SilentLossTests {
  @Archivable struct NewUser: Equatable {
    var id = 1
    var name = ""
    var token: String?
  }

  /// The keys of a root are kept by its type, so each test that loads a file gives its own tag.
  @Archivable struct User<Tag> {
    var id = 1
    var name = ""
  }

  @Archivable struct NewNote: Equatable {
    var name = ""
    var token: String?
  }

  @Archivable struct Note<Tag> { var name = "" }

  @Archivable struct Profile<Part: Archivable> {
    var id = 1
    var part: Part
  }

  @Archivable(name: "Holder") final class Holder<Value: _Storable> {
    var value: Value

    init(_ value: Value) { self.value = value }
  }

  private let file = Workspace.newFolder().appending(path: "file")
  private let other = Workspace.newFolder().appending(path: "other")

  private func edited<New: _Storable, Old: _Storable>(
    _ new: New, as old: Old.Type, _ edit: (inout Old) -> Void
  ) throws -> New {
    try passThrough(Holder(new), as: Holder<Old>.self) { edit(&$0.value) }.value
  }

  @Test func `a struct with another id inherits no keys`() throws {
    let user = NewUser(token: "made-up")
    #expect(try edited(user, as: User<Void>.self) { $0 = User(id: 9) } == NewUser(id: 9))
    #expect(try edited(user, as: User<Void>.self) { $0.name = "Ann" }.token == "made-up")
    let table = try edited(["a": user], as: [String: User<Void>].self) { $0["a"]?.id = 9 }
    #expect(table == ["a": NewUser(id: 9)])
  }

  @Test func `nor does a part of a struct with another id`() throws {
    let profile = Profile(part: NewNote(token: "made-up"))
    #expect(try edited(profile, as: Profile<Note<Void>>.self) { $0.id = 2 }.part.token == nil)
    let list = try edited([profile], as: [Profile<Note<Void>>].self) { $0[0].id = 2 }
    #expect(list.map(\.part) == [NewNote()])
  }

  @Test func `a root with another id inherits no keys`() throws {
    enum Tag {}
    try Archive.save(NewUser(token: "made-up"), to: file)
    _ = try Archive.load(User<Tag>.self, from: file)
    #expect(try reload(User<Tag>(id: 2), as: NewUser.self) == NewUser(id: 2))
    try Archive.save(User<Tag>(id: 2), to: file)
    #expect(try Archive.load(NewUser.self, from: file) == NewUser(id: 2))
  }

  @Test func `a root's keys end with its file`() throws {
    enum Tag {}
    try Archive.save(NewNote(token: "made-up"), to: file)
    let note = try Archive.load(Note<Tag>.self, from: file)
    try FileManager.default.removeItem(at: file)
    #expect(try reload(note, as: NewNote.self) == NewNote())
    for _ in 0..<2 { try Archive.save(note, to: file) }
    #expect(try Archive.load(NewNote.self, from: file) == NewNote())
  }

  @Test func `a root with an id takes its keys to data and to another file`() throws {
    enum Tag {}
    try Archive.save([NewUser(token: "made-up")], to: file)
    var users = try Archive.load([User<Tag>].self, from: file)
    users[0].name = "Ann"
    let expected = [NewUser(name: "Ann", token: "made-up")]
    #expect(try reload(users, as: [NewUser].self) == expected)
    try Archive.save(users, to: other)
    #expect(try Archive.load([NewUser].self, from: other) == expected)
  }

  @Test func `a root with no id takes its keys along while it is unchanged`() throws {
    enum Tag {}
    try Archive.save(NewNote(token: "made-up"), to: file)
    var note = try Archive.load(Note<Tag>.self, from: file)
    try Archive.save(note, to: other)
    note.name = "b"
    try Archive.save(note, to: other)
    #expect(try Archive.load(NewNote.self, from: other) == NewNote(name: "b", token: "made-up"))
    let error = try failure { try Archive.encode(note) }
    #expect(error.code == .unknownKey && error.path == "token")
    #expect(error.message.contains("give the struct an id"))
  }

  @Test func `a file that is in use takes no keys from another`() throws {
    enum Tag {}
    try Archive.save(Note<Tag>(), to: other)
    try Archive.save(NewNote(token: "made-up"), to: file)
    _ = try Archive.load(Note<Tag>.self, from: file)
    try Archive.save(Note<Tag>(), to: other)
    #expect(try Archive.load(NewNote.self, from: other) == NewNote())
  }

  @Archivable enum NewPlan { case free, gold, silver, unknown }

  @Archivable enum Plan {
    case free
    @ArchiveFallback case unknown
  }

  @Archivable struct Pair<Value: _Storable> { var first, second: Value }

  @Test func `a fallback case that moves is refused`() throws {
    let pair = Pair(first: NewPlan.gold, second: .free)
    let swapped = try failure {
      try edited(pair, as: Pair<Plan>.self) { $0 = Pair(first: $0.second, second: $0.first) }
    }
    #expect(swapped.code == .unknownKey && swapped.path == "value.second")
    #expect(swapped.message.contains("Put it back"))
    let lists = Pair(first: [NewPlan.gold], second: [])
    let moved = try failure {
      try edited(lists, as: Pair<[Plan]>.self) { $0.second = [$0.first.removeLast()] }
    }
    #expect(moved.path == "value.second[0]")
  }

  @Test func `a fallback that the file has itself is not taken for an unknown case`() throws {
    #expect(try edited([NewPlan.unknown, .gold], as: [Plan].self) { _ in } == [.unknown, .gold])
    let pair = Pair(first: NewPlan.gold, second: .unknown)
    let copy = try edited(pair, as: Pair<Plan>.self) { $0.first = .free }
    #expect(copy.first == .free && copy.second == .unknown)
  }

  @Test func `the errors about unknown cases name the fallback`() throws {
    let plans = [NewPlan.gold, .silver]
    let set = try failure { try reload(Set(plans), as: Set<Plan>.self) }
    let keys = try failure { try reload([plans[0]: 1, plans[1]: 2], as: [Plan: Int].self) }
    let removal = try failure { try edited(plans, as: [Plan].self) { $0.removeFirst() } }
    for error in [set, keys, removal] {
      #expect(error.message.contains("@ArchiveFallback") && !error.message.contains("@RetiredKeys"))
    }
  }

  @Archivable(name: "Pet") final class NewPet { @ArchiveKey(formerly: "age") var years = 5 }
  @Archivable(name: "Pet") final class OldPet { var age = 0 }
  @Archivable(name: "Pet") final class OldestPet {}

  @Archivable struct NewSize: Equatable {
    @ArchiveKey(formerly: "width") var span = 5
    var depth = 2
  }

  @Archivable struct OldSize { var width = 0 }
  struct CodableSize: Codable { var width: Int }
  @Archivable struct CodablePair { var first, second: [CodableSize] }

  @Test func `an older version reads and edits a key that was renamed`() throws {
    #expect(try passThrough(NewPet(), as: OldPet.self) { $0.age += 1 }.years == 6)
    #expect(try passThrough(NewPet(), as: OldPet.self) { $0.age = 0 }.years == 0)
    #expect(try reload(reload(NewPet(), as: OldestPet.self), as: OldPet.self).age == 5)
    #expect(try edited(NewSize(), as: OldSize.self) { $0.width += 1 } == NewSize(span: 6))
    let pair = Pair(first: [NewSize(depth: 3)], second: [])
    let copy = try edited(pair, as: CodablePair.self) { $0.second = [$0.first.removeLast()] }
    #expect(copy.second == [NewSize(depth: 3)])
    #expect(
      try ArchiveDocument(data: Archive.encode(NewSize())).root?.decode(CodableSize.self).width == 5
    )
  }

  @Archivable @BoxedNumbers final class Clock { var zone = TimeZone.gmt }

  @Test func `a time zone that its name does not give back is refused`() throws {
    let clock = Clock()
    clock.zone = try #require(TimeZone(secondsFromGMT: 3723))
    #expect(try failure { try Archive.encode(clock) }.path == "zone")
    #expect(try failure { try Archive.encode([clock.zone]) }.message.contains("3723"))
    #expect(try failure { try Archive.encode(NSArray(array: [clock.zone])) }.path == "[0]")
    clock.zone = try #require(TimeZone(secondsFromGMT: 3720))
    #expect(try roundTrip(clock).zone.secondsFromGMT() == 3720)
  }
}
