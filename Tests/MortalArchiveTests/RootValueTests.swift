import Foundation
import MortalArchive
import TestSupport
import Testing

/// What a root struct carries follows it out of its file, and passes to no other value.
///
/// A root is known by its type, so each test gives its types a tag of its own.
@Suite struct RootValueTests {
  typealias NewUser = SilentLossTests.NewUser
  typealias User = SilentLossTests.User
  typealias NewNote = SilentLossTests.NewNote
  typealias Note = SilentLossTests.Note
  typealias Holder = SilentLossTests.Holder
  typealias NewPlan = SilentLossTests.NewPlan
  typealias Plan = SilentLossTests.Plan

  private let file = Workspace.newFolder().appending(path: "file")
  private let other = Workspace.newFolder().appending(path: "other")

  /// Saves a newer version's value, and loads it as the older type.
  private func load<Old>(_ new: some Any, as old: Old.Type) throws -> Old {
    try Archive.save(new, to: file)
    return try Archive.load(old, from: file)
  }

  // MARK: Inside another type

  @Test func `a root takes its keys into another type`() throws {
    enum Tag {}
    let note = try load(NewNote(token: "made-up"), as: Note<Tag>.self)
    let copy = try reload([note, Note(name: "new")], as: [NewNote].self)
    #expect(copy == [NewNote(token: "made-up"), NewNote(name: "new")])
  }

  @Test func `a root with an id takes its keys into another type after an edit`() throws {
    enum Tag {}
    var user = try load(NewUser(token: "made-up"), as: User<Tag>.self)
    user.name = "Ann"
    let copy = try reload(Holder([User(id: 2), user]), as: Holder<[NewUser]>.self)
    #expect(copy.value == [NewUser(id: 2), NewUser(name: "Ann", token: "made-up")])
  }

  @Test func `an array and a Codable struct take their keys into another type`() throws {
    struct Row: Codable { var name: String }
    let rows = try load([NewNote(token: "a")], as: [Row].self)
    #expect(try reload([rows], as: [[NewNote]].self) == [[NewNote(token: "a")]])
    let row = try load(NewNote(name: "b", token: "b"), as: Row.self)
    #expect(try reload([1: row], as: [Int: NewNote].self)[1]?.token == "b")
  }

  @Test func `a root that is wrapped keeps its keys through later edits`() throws {
    enum Tag {}
    let holder = Holder(try load(NewNote(token: "made-up"), as: Note<Tag>.self))
    for name in ["first", "second"] {
      holder.value.name = name
      try Archive.save(holder, to: file)
      let saved = try Archive.load(Holder<NewNote>.self, from: file)
      #expect(saved.value == NewNote(name: name, token: "made-up"))
    }
  }

  @Test func `a wrapped root that cannot be told from its neighbours leaves its file alone`() throws
  {
    enum Tag {}
    var note = try load(NewNote(token: "made-up"), as: Note<Tag>.self)
    note.name = "edited"
    #expect(
      try failure { try Archive.save([note, Note(name: "b")], to: file) }.code == .unknownKey)
    #expect(try Archive.load(NewNote.self, from: file).token == "made-up")
  }

  @Test func `two roots that look alike are not guessed at`() throws {
    enum Tag {}
    let first = try load(NewNote(token: "first"), as: Note<Tag>.self)
    try Archive.save(NewNote(token: "second"), to: other)
    let second = try Archive.load(Note<Tag>.self, from: other)
    #expect(try failure { try Archive.encode([first, second]) }.code == .unknownKey)
  }

  @Test func `a lookalike that another file already holds takes no keys`() throws {
    enum Tag {}
    let holder = Holder(Note<Tag>())
    try Archive.save(holder, to: other)
    _ = try load(NewNote(token: "made-up"), as: Note<Tag>.self)
    try Archive.save(holder, to: other)
    #expect(try Archive.load(Holder<NewNote>.self, from: other).value == NewNote())
  }

  // MARK: Over another file

  @Test func `a root with an id takes its keys over a file that is in use`() throws {
    enum Tag {}
    try Archive.save(NewUser(id: 2, token: "replaced"), to: other)
    _ = try Archive.load(User<Tag>.self, from: other)
    var user = try load(NewUser(token: "made-up"), as: User<Tag>.self)
    for name in ["Ann", "Bob"] {
      user.name = name
      try Archive.save(user, to: other)
      #expect(try Archive.load(NewUser.self, from: other) == NewUser(name: name, token: "made-up"))
    }
  }

  @Test func `a root with no id does not lose its keys over a file that is in use`() throws {
    enum Tag {}
    try Archive.save(Note<Tag>(name: "old"), to: other)
    let note = try load(NewNote(token: "made-up"), as: Note<Tag>.self)
    #expect(try failure { try Archive.save(note, to: other) }.code == .unknownKey)
    #expect(try Archive.load(NewNote.self, from: other) == NewNote(name: "old"))
  }

  @Test func `two files that use the same ids keep their keys apart`() throws {
    enum Tag {}
    try Archive.save(User<Tag>(), to: other)
    _ = try load(NewUser(token: "made-up"), as: User<Tag>.self)
    try Archive.save(User<Tag>(name: "Bob"), to: other)
    #expect(try Archive.load(NewUser.self, from: other) == NewUser(name: "Bob"))
  }

  // MARK: From data

  @Archivable struct Order<Choice: _Storable, Tag> {
    var id: Int
    var plan: Choice
  }

  @Archivable struct Wish<Choice: _Storable, Tag> {
    var name = ""
    var plan: Choice
  }

  @Test func `decoded values keep their unknown cases`() throws {
    enum Tag {}
    let orders = try [NewPlan.gold, .silver].enumerated().map {
      try reload(Order<NewPlan, Tag>(id: $0, plan: $1), as: Order<Plan, Tag>.self)
    }
    let plans = try orders.map { try reload($0, as: Order<NewPlan, Tag>.self).plan }
    #expect(plans == [.gold, .silver])
    #expect(try reload(orders, as: [Order<NewPlan, Tag>].self).map(\.plan) == [.gold, .silver])
  }

  @Test func `a decoded value with no id is refused once it is edited, unless its case is known`()
    throws
  {
    enum Tag {}
    let data = try Archive.encode(Wish<NewPlan, Tag>(plan: .gold))
    _ = try Archive.decode(Wish<Plan, Tag>.self, from: data)
    var wish = try Archive.decode(Wish<Plan, Tag>.self, from: data)
    #expect(try Archive.encode(wish) == data)
    wish.name = "edited"
    #expect(try failure { try Archive.encode(wish) }.code == .unknownKey)
    wish.plan = .free
    #expect(try reload(wish, as: Wish<NewPlan, Tag>.self).plan == .free)
  }
}
