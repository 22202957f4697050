//! Things of one kind, in places that are used again once they are vacant.

use std::{
    collections::BTreeSet,
    marker::PhantomData,
    num::NonZeroU32,
    ops::{Deref, DerefMut},
    sync::atomic::{AtomicU32, Ordering},
};

use super::{Id, SceneError};

/// It reads as a slice, in which a vacant place holds a blank that draws nothing. So code that goes
/// through a whole scene need not know of removal.
///
/// It also knows which things of another kind use each of its own.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Arena<I, T, User> {
    items: Vec<T>,
    /// Odd while the place is taken. No two things in a process have the same, so an id from another
    /// scene finds nothing here.
    generations: Vec<NonZeroU32>,
    vacant: BTreeSet<u32>,
    /// A place, and one of its users. `None` is never stored: it sorts before them all.
    users: BTreeSet<(u32, Option<User>)>,
    id: PhantomData<I>,
}

fn next_generation() -> NonZeroU32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NonZeroU32::MIN | NEXT.fetch_add(2, Ordering::Relaxed)
}

impl<I, T, User> Default for Arena<I, T, User> {
    fn default() -> Self {
        let (items, generations, vacant, users, id) = Default::default();
        Self { items, generations, vacant, users, id }
    }
}

impl<I: Id, T, User: Id> Arena<I, T, User> {
    pub fn insert(&mut self, item: T) -> I {
        self.insert_after(None, item)
    }

    /// Takes the first vacant place beyond `earlier`.
    pub fn insert_after(&mut self, earlier: Option<I>, item: T) -> I {
        let Some(&place) = self.vacant.range(earlier.map_or(0, I::place)..).next() else {
            self.items.push(item);
            self.generations.push(next_generation());
            return self.id_of(self.items.len() as u32 - 1);
        };
        self.vacant.remove(&place);
        self.replace(place, item, next_generation());
        self.id_of(place)
    }

    /// Takes out something that is there and has no users.
    pub fn remove(&mut self, id: I, blank: T) -> T {
        const VACANT: NonZeroU32 = NonZeroU32::new(2).unwrap();
        self.vacant.insert(id.place());
        self.replace(id.place(), blank, VACANT)
    }

    fn replace(&mut self, place: u32, item: T, generation: NonZeroU32) -> T {
        self.generations[place as usize] = generation;
        std::mem::replace(&mut self.items[place as usize], item)
    }

    pub fn find(&self, id: I) -> Result<&T, SceneError> {
        let index = id.place() as usize;
        let is_there = self.id_at(id.place()) == Some(id);
        is_there.then(|| &self.items[index]).ok_or(SceneError::Missing { what: I::WHAT, index })
    }

    /// Checks that `id` is there, and can be removed.
    pub fn check_unused(&self, id: I) -> Result<(), SceneError> {
        self.find(id)?;
        self.users(id).next().map_or(Ok(()), |user| Err(SceneError::in_use(id, user)))
    }

    /// What is in a place now.
    pub fn id_at(&self, place: u32) -> Option<I> {
        let generation = *self.generations.get(place as usize)?;
        (generation.get() % 2 == 1).then(|| I::new(place, generation))
    }

    /// What is in a place, or an id for its blank.
    pub fn id_of(&self, place: u32) -> I {
        I::new(place, self.generations[place as usize])
    }

    /// All that is there, by place.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (I, &T)> {
        let mut places = 0..;
        (0..self.items.len() - self.vacant.len()).map(move |_| {
            let id = places.find_map(|place| self.id_at(place)).expect("they are counted");
            (id, &self.items[id.place() as usize])
        })
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = I> {
        self.entries().map(|(id, _)| id)
    }

    pub fn users(&self, id: I) -> impl Iterator<Item = User> {
        self.users.range((id.place(), None)..(id.place() + 1, None)).filter_map(|&(_, user)| user)
    }

    pub fn add_user(&mut self, id: I, user: User) {
        self.users.insert((id.place(), Some(user)));
    }

    pub fn remove_user(&mut self, id: I, user: User) {
        self.users.remove(&(id.place(), Some(user)));
    }

    /// Those that nothing uses.
    pub fn unused(&self) -> Vec<I> {
        self.ids().filter(|&id| self.users(id).next().is_none()).collect()
    }
}

impl<I, T, User> Deref for Arena<I, T, User> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<I, T, User> DerefMut for Arena<I, T, User> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
